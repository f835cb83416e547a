/* SPDX-License-Identifier: BSD-3-Clause */
/* doctor's look at the permission to count, and at the ways to get it. */
#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "doctor/doctor.h"

#define START_BROKER "sudo systemctl enable --now papi-memctld.socket"
#define RESTART_BROKER "sudo systemctl restart papi-memctld.service"
#define ALLOW_ALL "sudo sysctl kernel.perf_event_paranoid=0"

struct broker {
    const char *path;
    bool exists;
    bool admits; /* this process may connect */
    char group[64];
};

static struct broker look_at_broker(const char *path)
{
    struct broker broker = {.path = path, .group = MEMCTL_BROKER_GROUP};
    struct stat socket;

    if (stat(path, &socket) != 0)
        return broker;

    const struct group *group = getgrgid(socket.st_gid);

    broker.exists = true;
    broker.admits = access(path, W_OK) == 0;
    /* A socket of root's group was not meant for users, and nobody should be told to join that. */
    if (group && socket.st_gid != 0)
        snprintf(broker.group, sizeof(broker.group), "%s", group->gr_name);
    return broker;
}

/* A job gets the groups that Slurm's controller finds, so joining one on this node does nothing. */
static bool is_slurm_job(void)
{
    return getenv("SLURM_JOB_ID") != NULL;
}

static void add_admission(struct memctl_text *command, const struct broker *broker)
{
    if (is_slurm_job()) {
        memctl_text_add(command, "sudo setfacl -m user:%u:rw ", (unsigned int)getuid());
        add_shell_word(command, broker->path);
        return;
    }
    memctl_text_add(command, "sudo usermod -aG ");
    add_shell_word(command, broker->group);
    memctl_text_add(command, " \"$USER\" && newgrp ");
    add_shell_word(command, broker->group);
}

static json_t *add_denial(struct examination *exam, const struct broker *broker)
{
    if (!is_slurm_job() || !broker->exists || broker->admits)
        return add_check(exam, "permission", PROBLEM, "%s", exam->reason);
    return add_check(
        exam, "permission", PROBLEM,
        "this Slurm job may not connect to papi_memctld at %s. A job has only the groups "
        "that Slurm's controller finds for its user, whoever is in %s on this node. An "
        "ACL admits you until the socket restarts; for good, give the socket a group of "
        "yours that the controller knows, with SocketGroup= in a drop-in",
        broker->path, broker->group);
}

static void advise_on_denial(struct examination *exam, int paranoia, const char *path)
{
    const struct broker broker = look_at_broker(path);
    json_t *check = add_denial(exam, &broker);
    MEMCTL_TEXT(remedy, TEXT_SIZE);

    if (!broker.exists)
        memctl_text_add(&remedy, START_BROKER " && ");
    if (broker.admits)
        memctl_text_add(&remedy, RESTART_BROKER);
    else
        add_admission(&remedy, &broker);
    /* Where a broker has been set up, that is the way that the machine's owner chose. */
    put_text(check, "fix", broker.exists || paranoia <= 0 ? remedy.data : ALLOW_ALL);
    if (paranoia > 0)
        put_text(check, "alternative", broker.exists ? ALLOW_ALL : remedy.data);
}

void check_permission(struct examination *exam)
{
    MEMCTL_TEXT(broker, MEMCTL_PATH_SIZE);
    int paranoia = 0;

    if (!has_driver(exam))
        return;
    memctl_sysfs_int(&paranoia, "/proc/sys/kernel/perf_event_paranoid");
    memctl_locate_broker(&exam->host, &broker);
    if (exam->status == MEMCTL_DENIED)
        advise_on_denial(exam, paranoia, broker.data);
    else if (memctl_access(exam->core) == MEMCTL_ACCESS_BROKER)
        add_check(exam, "permission", FINE, "through the broker papi_memctld, at %s", broker.data);
    else if (exam->status == MEMCTL_OK)
        add_check(exam, "permission", FINE, "direct, %s perf_event_paranoid is %d",
                  paranoia > 0 ? "by this process's privilege, although" : "since", paranoia);
}
