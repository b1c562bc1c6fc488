/* As a preload, this gives every thread 16 MB of data, which glibc takes out of its stack. */
_Thread_local char big_tls[16 << 20];
