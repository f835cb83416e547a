# SPDX-License-Identifier: BSD-3-Clause
# The pool's model-based test, in which the component's system calls go to a simulated kernel.

simulated := syscall close fcntl ioctl read shmget shmat shmdt shmctl sched_getcpu \
    memctl_serving_cpu memctl_check_copying
model := $(BUILD)/tests/pool/model
LDLIBS_$(model) += $(simulated:%=-Wl,--wrap=%)
$(eval $(call program,$(model),plain,$(wildcard tests/pool/*.c),$(call core_archive,plain)))
EXTRA_TESTS += $(model)
