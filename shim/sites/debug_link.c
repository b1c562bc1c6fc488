/* Finds a stripped module's debug file by its .gnu_debuglink, in the places where gdb looks. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sites/libdw.h"

/* The CRC-32 of ISO 3309, which is what the link holds. */
static uint32_t checksum_of(int fd)
{
    uint32_t table[256], sum = UINT32_MAX;
    for (uint32_t byte = 0; byte < COUNT(table); byte++) {
        table[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xedb88320 : 0);
    }
    unsigned char block[16384];
    off_t offset = 0;
    for (ssize_t size; (size = pread(fd, block, sizeof block, offset)) > 0; offset += size)
        for (ssize_t i = 0; i < size; i++)
            sum = table[(sum ^ block[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

/* A debug file from an earlier build would give wrong lines, so the checksum must fit. */
int debug_link_open(const char *module_path, const char *link, uint32_t checksum, char **found_path)
{
    static const struct {
        const char *before, *after;
    } folders[] = {{"", ""}, {"", ".debug/"}, {"/usr/lib/debug", ""}};
    int length = (int)(file_name(module_path) - module_path);
    for (size_t i = 0; i < COUNT(folders); i++) {
        char *path;
        if (asprintf(&path, "%s%.*s%s%s", folders[i].before, length, module_path, folders[i].after,
                     link) < 0)
            break;
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        struct stat file;
        if (fd >= 0 && !fstat(fd, &file) && S_ISREG(file.st_mode) && checksum_of(fd) == checksum) {
            *found_path = path; /* libdw frees it. */
            return fd;
        }
        if (fd >= 0)
            close(fd);
        free(path);
    }
    return -1;
}
