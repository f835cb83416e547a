/* SPDX-License-Identifier: BSD-3-Clause */
/* A window may lie above 2 GiB, and the program may be a 32-bit one. */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64

#include "device.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "chip.h"

/* ---- Registers.  A full barrier is PowerPC's sync, which also orders uncached accesses. ---- */

static volatile uint32_t *register_at(const struct memctl_device *device, uint32_t offset)
{
    return (volatile uint32_t *)device->registers + offset / sizeof(uint32_t);
}

uint32_t memctl_device_read(const struct memctl_device *device, uint32_t offset)
{
    __sync_synchronize();

    const uint32_t raw = *register_at(device, offset);

    __sync_synchronize();
    return be32toh(raw);
}

uint32_t memctl_device_exchange(const struct memctl_device *device,
                                struct memctl_reg_field reg_field, uint32_t bits)
{
    const uint32_t former = memctl_device_read(device, reg_field.offset);

    *register_at(device, reg_field.offset) = htobe32((former & ~reg_field.mask) | bits);
    __sync_synchronize();
    return former & reg_field.mask;
}

/* ---- Opening and closing ---- */

static int refuse(const struct memctl_map *map, const char *action, const char *if_denied)
{
    const int error = errno;
    const int status = MEMCTL_FAIL_ERRNO(error, "cannot %s %s", action, map->device);

    if (error != EACCES && error != EPERM)
        return status;
    return MEMCTL_FAIL(MEMCTL_DENIED, "%s; %s", memctl_reason(), if_denied);
}

static int check_file(const struct memctl_device *device, const struct memctl_map *map)
{
    struct stat facts;

    /* In a program that has closed its standard output, a printf must not go to physical memory. */
    if (device->file.fd <= STDERR_FILENO)
        return MEMCTL_FAIL_ERRNO(EMFILE, "cannot open %s", map->device);
    if (fstat(device->file.fd, &facts) != 0)
        return MEMCTL_FAIL_ERRNO(errno, "cannot examine %s", map->device);
    if (!S_ISCHR(facts.st_mode) && !S_ISREG(facts.st_mode))
        return MEMCTL_FAIL(MEMCTL_INVALID, "%s is neither a character device nor a file",
                           map->device);
    /* An access beyond its end would raise SIGBUS. */
    if (S_ISREG(facts.st_mode) && (uint64_t)facts.st_size < map->base + map->extent)
        return MEMCTL_FAIL(MEMCTL_INVALID, "%s ends before the last register, at 0x%" PRIx64,
                           map->device, map->base + map->extent - sizeof(uint32_t));
    return MEMCTL_OK;
}

static int map_window(struct memctl_device *device, const struct memctl_map *map)
{
    void *registers = mmap(NULL, map->extent, PROT_READ | PROT_WRITE, MAP_SHARED, device->file.fd,
                           (off_t)map->base);

    if (registers == MAP_FAILED)
        return refuse(map, "map",
                      "unbind the driver that /proc/iomem shows for that range, or boot with "
                      "iomem=relaxed");
    device->registers = registers;
    device->size = map->extent;
    return MEMCTL_OK;
}

static int open_window(struct memctl_device *device, const struct memctl_map *map)
{
    const int fd = open(map->device, O_RDWR | O_SYNC | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

    if (fd < 0)
        return refuse(map, "open",
                      "run as a user who may write to it (/dev/mem also takes CAP_SYS_RAWIO, and "
                      "a kernel that is not locked down)");
    if (!memctl_descriptor_keep(&device->file, memctl_move_aside(fd)))
        return MEMCTL_FAIL_ERRNO(errno, "cannot keep %s open", map->device);

    int status = check_file(device, map);

    if (status == MEMCTL_OK)
        status = map_window(device, map);
    if (status != MEMCTL_OK)
        close(device->file.fd);
    return status;
}

int memctl_device_open(struct memctl_device *device, const struct memctl_window *window,
                       const struct memctl_map *map)
{
    int status = open_window(device, map);

    if (status == MEMCTL_OK)
        status =
            memctl_chip_check_version(window, memctl_device_read(device, window->version_offset));
    if (status == MEMCTL_OK)
        return MEMCTL_OK;
    memctl_device_close(device);
    return status == MEMCTL_UNSUPPORTED
               ? status
               : MEMCTL_FAIL(status, "%s: %s", map->device_line, memctl_reason());
}

void memctl_device_close(struct memctl_device *device)
{
    const int error = errno;

    if (!device->registers)
        return;
    munmap(device->registers, device->size);
    device->registers = NULL;
    if (memctl_descriptor_is_ours(&device->file))
        close(device->file.fd);
    errno = error;
}

/*
 * A POSIX lock on the device itself: only those who could count can take it, and unlike flock's it
 * does not live on in a forked child.
 */
int memctl_device_lock(const struct memctl_device *device, const struct memctl_map *map)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)map->base, .l_len = 1};
    MEMCTL_TEXT(holder, 32);

    if (fcntl(device->file.fd, F_SETLK, &lock) == 0)
        return MEMCTL_OK;
    if (errno != EACCES && errno != EAGAIN)
        return MEMCTL_FAIL_ERRNO(errno, "cannot lock %s", map->device);
    if (fcntl(device->file.fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0)
        memctl_text_add(&holder, " (pid %ld)", (long)lock.l_pid);
    return MEMCTL_FAIL(MEMCTL_CONFLICT,
                       "another process%s is using the counters in %s, which serve one at a time; "
                       "wait for it to stop, or if it is another rank of this job, add :once to "
                       "the events' names",
                       holder.data, map->device);
}
