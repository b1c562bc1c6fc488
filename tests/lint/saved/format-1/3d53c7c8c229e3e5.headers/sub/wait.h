#define WAIT if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE)
