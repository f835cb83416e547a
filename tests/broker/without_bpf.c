/* SPDX-License-Identifier: BSD-3-Clause */
/* usage: without_bpf COMMAND...  Runs a command that may not call bpf, as before Linux 5.19. */
#include "jobs.h"

int main(int argc, char **argv)
{
    if (argc < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        lab_abort("usage");
    forbid(SYS_bpf);
    execvp(argv[1], argv + 1);
    lab_abort(argv[1]);
}
