/* SPDX-License-Identifier: BSD-3-Clause */
#include "recorder/launcher.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/rank.h"
#include "base/sysfs.h"
#include "common/clocks.h"

enum {
    MAX_CHOICES = 4,
    MAX_ANCESTORS = 64,
    START_TIME_FIELD = 22, /* of /proc/PID/stat */
};

/* Each member names variables.  Of those for a number, the first that is set counts. */
static const struct launcher {
    const char *name;
    const char *local_rank;
    const char *rank[MAX_CHOICES];
    const char *job_ranks[MAX_CHOICES];
    const char *job_nodes[MAX_CHOICES];
    const char *node_ranks[MAX_CHOICES];
    const char *job[MAX_CHOICES]; /* together, they tell the job from all others */
    bool is_slurm, is_hydra;
} launchers[] = {
    {.name = "openmpi",
     .local_rank = "OMPI_COMM_WORLD_LOCAL_RANK",
     .rank = {"OMPI_COMM_WORLD_RANK"},
     .job_ranks = {"OMPI_COMM_WORLD_SIZE"},
     .node_ranks = {"OMPI_COMM_WORLD_LOCAL_SIZE"},
     .job = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {.name = "mpich",
     .is_hydra = true,
     .local_rank = "MPI_LOCALRANKID",
     .rank = {"PMI_RANK", "PMI_ID"},
     .job_ranks = {"PMI_SIZE"},
     .node_ranks = {"MPI_LOCALNRANKS"},
     .job = {"I_MPI_HYDRA_UUID"}},
    {.name = "mvapich",
     .local_rank = "MV2_COMM_WORLD_LOCAL_RANK",
     .rank = {"MV2_COMM_WORLD_RANK"},
     .job_ranks = {"MV2_COMM_WORLD_SIZE"},
     .node_ranks = {"MV2_COMM_WORLD_LOCAL_SIZE"},
     .job = {"MPIRUN_ID"}},
    {.name = "pals",
     .local_rank = "PALS_LOCAL_RANKID",
     .rank = {"PALS_RANKID", "PMI_RANK", "SLURM_PROCID"},
     .job_ranks = {"PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
     .node_ranks = {"PALS_LOCAL_SIZE", "PMI_LOCAL_SIZE"},
     .job = {"PALS_APID", "SLURM_JOB_ID", "SLURM_STEP_ID"}},
    {.name = "jsrun",
     .local_rank = "JSM_NAMESPACE_LOCAL_RANK",
     .rank = {"JSM_NAMESPACE_RANK"},
     .job_ranks = {"JSM_NAMESPACE_SIZE"},
     .node_ranks = {"JSM_NAMESPACE_LOCAL_SIZE"},
     .job = {"PMIX_NAMESPACE"}},
    {.name = "flux",
     .local_rank = "FLUX_TASK_LOCAL_ID",
     .rank = {"FLUX_TASK_RANK"},
     .job_ranks = {"FLUX_JOB_SIZE"},
     .job_nodes = {"FLUX_JOB_NNODES"},
     .job = {"FLUX_JOB_ID", "SLURM_JOB_ID"}},
    {.name = "slurm",
     .is_slurm = true,
     .local_rank = "SLURM_LOCALID",
     .rank = {"SLURM_PROCID"},
     .job_ranks = {"SLURM_STEP_NUM_TASKS"},
     .job_nodes = {"SLURM_STEP_NUM_NODES"},
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_SRUN_COMM_PORT"}},
};

static const char *text_of(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;

    return text ? text : "";
}

static int number_of(const char *variable, int otherwise)
{
    int number = 0;

    return memctl_index(text_of(variable), &number) ? number : otherwise;
}

static int first_number(const char *const *variables, int otherwise)
{
    for (size_t i = MAX_CHOICES; i > 0; i--)
        otherwise = number_of(variables[i - 1], otherwise);
    return otherwise;
}

/* This is FNV-1a.  The text's end counts too. */
uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

/* Returns whether any of the variables is set. */
static bool hash_variables(uint64_t *hash, const char *const *variables)
{
    bool is_set = false;

    for (size_t i = 0; i < MAX_CHOICES; i++) {
        *hash = hash_text(*hash, text_of(variables[i]));
        is_set |= *text_of(variables[i]) != '\0';
    }
    return is_set;
}

/* ---- Slurm ---- */

/* A batch script and an interactive shell have a rank's variables too, but are no ranks. */
static bool is_slurm_step(void)
{
    return (number_of("SLURM_STEP_ID", -1) >= 0 || *text_of("SLURM_STEP_TASKS_PER_NODE")) &&
           !*text_of("SLURM_PTY_PORT");
}

/* Slurm lists every node's tasks, as in "4(x3),2". */
static int count_slurm_tasks(void)
{
    long node = number_of("SLURM_NODEID", -1);

    for (const char *at = text_of("SLURM_STEP_TASKS_PER_NODE"); at && node >= 0;) {
        char *end = NULL;
        const long n_tasks = strtol(at, &end, 10);
        const char *repeats = memctl_after(end, "(x");

        node -= repeats ? strtol(repeats, NULL, 10) : 1;
        if (node < 0)
            return n_tasks > 0 && n_tasks <= UINT16_MAX ? (int)n_tasks : 0;
        at = strchr(end, ',');
        at = at ? at + 1 : NULL;
    }
    return 0;
}

/* ---- MPICH ---- */

static size_t read_proc(long pid, const char *name, char *text, size_t size)
{
    MEMCTL_TEXT(path, 64);

    if (pid)
        memctl_text_add(&path, "/proc/%ld/%s", pid, name);
    else
        memctl_text_add(&path, "/proc/self/%s", name);

    FILE *file = fopen(path.data, "re");
    const size_t length = file ? fread(text, 1, size - 1, file) : 0;

    if (file)
        fclose(file);
    text[length] = '\0';
    return length;
}

/*
 * Hydra names a job only through PMI, and ends it if a process speaks PMI without finishing.  But
 * each node's proxy has the address of mpiexec on its command line, which no other running job has.
 * Returns the pid of that proxy, or 0.
 */
static long find_hydra_proxy(uint64_t *hash)
{
    char text[4096];
    long pid = 0;

    for (int i = 0; i < MAX_ANCESTORS && read_proc(pid, "stat", text, sizeof(text)); i++) {
        const char *end_of_name = strrchr(text, ')');

        pid = end_of_name ? strtol(end_of_name + strlen(") S"), NULL, 10) : 0;
        if (pid == 0)
            return 0;

        const char *end = text + read_proc(pid, "cmdline", text, sizeof(text));

        for (const char *word = text; word < end && strstr(text, "pmi_proxy");
             word += strlen(word) + 1)
            if (strcmp(word, "--control-port") == 0 && word + strlen(word) < end) {
                *hash = hash_text(*hash, word + strlen(word) + 1);
                return pid;
            }
    }
    return 0;
}

double proxy_age(void)
{
    char text[4096];

    read_proc(this_launch()->proxy, "stat", text, sizeof(text));

    const char *field = strrchr(text, ')');

    for (int i = 2; i < START_TIME_FIELD && field; i++)
        field = strchr(field + 1, ' ');
    return field ? seconds_by(CLOCK_BOOTTIME) - strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK)
                 : INFINITY;
}

/* ---- The launch ---- */

static const struct launcher *find_launcher(void)
{
    const char *variable = memctl_local_rank_variable();

    for (const struct launcher *at = launchers; at < launchers + MEMCTL_COUNT(launchers); at++)
        if (variable && strcmp(at->local_rank, variable) == 0 && (!at->is_slurm || is_slurm_step()))
            return at;
    return NULL;
}

static void name_job(struct launch *launch, const struct launcher *launcher)
{
    uint64_t hash =
        hash_text(UINT64_C(0xcbf29ce484222325) + (uint64_t)launch->job_ranks, launcher->name);
    const long proxy = launcher->is_hydra ? find_hydra_proxy(&hash) : 0;
    const bool has_id = hash_variables(&hash, launcher->job);
    MEMCTL_TEXT(number, 32);

    launch->on_node = hash + (uint64_t)proxy;
    /* On a single node, the proxy tells apart even jobs that had one port. */
    if (launch->node_ranks == launch->job_ranks)
        hash = hash_text(launch->on_node, "");
    else if (!has_id)
        launch->proxy = (int)proxy;
    if (!has_id && !proxy)
        return;
    if (launcher->is_slurm)
        memctl_text_add(&number, "%d.%d", number_of("SLURM_JOB_ID", 0),
                        number_of("SLURM_STEP_ID", 0));
    snprintf(launch->job, sizeof(launch->job), "%s-%s%s%08" PRIx32, launcher->name, number.data,
             number.length ? "-" : "", (uint32_t)(hash ^ hash >> 32));
    snprintf(launch->short_job, sizeof(launch->short_job), "%s",
             launcher->is_slurm ? number.data : launch->job);
}

static void read_launcher(struct launch *launch, const struct launcher *launcher)
{
    launch->launcher = launcher->name;
    launch->local_rank = number_of(launcher->local_rank, 0);
    launch->rank = first_number(launcher->rank, launch->local_rank);
    launch->job_ranks = first_number(launcher->job_ranks, 0);
    launch->job_nodes = first_number(launcher->job_nodes, 0);
    launch->node_ranks =
        launcher->is_slurm ? count_slurm_tasks() : first_number(launcher->node_ranks, 0);
    launch->node_list = launcher->is_slurm ? getenv("SLURM_STEP_NODELIST") : NULL;
    if (number_of("PMI_FD", -1) > STDERR_FILENO)
        launch->link = number_of("PMI_FD", -1);
    name_job(launch, launcher);
}

const struct launch *this_launch(void)
{
    static struct launch launch;

    if (launch.short_job[0])
        return &launch;

    const struct launcher *launcher = find_launcher();

    launch = (struct launch){.job_ranks = 1, .job_nodes = 1, .node_ranks = 1, .link = -1};
    launch.on_node = (uint64_t)getpid();
    snprintf(launch.short_job, sizeof(launch.short_job), "%d", number_of("SLURM_JOB_ID", getpid()));
    if (launcher)
        read_launcher(&launch, launcher);
    return &launch;
}

const char *boot_id(void)
{
    static char id[64];

    memctl_sysfs_read(id, sizeof(id), "/proc/sys/kernel/random/boot_id");
    return id;
}

/* ---- A launcher as the command ---- */

static bool is_among(const char *word, const char *ending, const char *const *names)
{
    const size_t length = strcspn(word, ending);

    while (*names && (strlen(*names) != length || strncmp(*names, word, length) != 0))
        names++;
    return *names != NULL;
}

/* A name may have a suffix, as in mpiexec.hydra. */
static bool is_called(const char *command, const char *const *names)
{
    return command && is_among(basename(command), ".", names);
}

bool launcher_delegates(const char *command)
{
    return is_called(command, (const char *const[]){"srun", "aprun", "jsrun", "flux", NULL});
}

static bool is_mpiexec(const char *command)
{
    return is_called(command, (const char *const[]){"mpiexec", "mpirun", "orterun", NULL});
}

/* mpiexec stays on its node, unless its options or a scheduler give it hosts. */
bool launcher_leaves_node(char *const *command)
{
    static const char *const options[] = {"H", "host",        "hosts", "hostfile",
                                          "f", "machinefile", NULL};
    static const char *const lists[] = {"PBS_NODEFILE", "LSB_MCPU_HOSTS", "PE_HOSTFILE",
                                        "HYDRA_HOST_FILE", "I_MPI_HYDRA_HOST_FILE"};
    bool has_hosts = number_of("SLURM_JOB_NUM_NODES", 1) > 1;

    for (size_t i = 0; i < MEMCTL_COUNT(lists); i++)
        has_hosts |= *text_of(lists[i]) != '\0';
    for (char *const *word = command; *word; word++)
        has_hosts |= **word == '-' && is_among(*word + strspn(*word, "-"), "=", options);
    return launcher_delegates(command[0]) || (is_mpiexec(command[0]) && has_hosts);
}

const char *launcher_note(const char *command)
{
    return launcher_delegates(command) || is_mpiexec(command)
               ? "The command is a launcher, and only the node that it ran on is counted. To count "
                 "every node, put the launcher first, as in 'srun papi_memctl record -- ./app'."
               : NULL;
}
