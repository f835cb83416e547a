# SPDX-License-Identifier: BSD-3-Clause
# The tests that are linked in special ways.

# The model-based test, in which the component's system calls go to a simulated kernel.
simulated := syscall close fcntl ioctl read shmget shmat shmdt shmctl sched_getcpu \
    memctl_serving_cpu memctl_check_copying
model := $(BUILD)/tests/sharing/pool_model
LDLIBS_$(model) += $(simulated:%=-Wl,--wrap=%)
$(eval $(call program,$(model),plain,$(wildcard tests/sharing/pool_model/*.c), \
    $(call core_archive,plain)))
EXTRA_TESTS += $(model)

# The threads again, under ThreadSanitizer.
$(eval $(call instrumented,$(BUILD)/tests/sharing/sharing_threads_tsan,tsan, \
    tests/sharing/sharing_threads.c $(component_sources)))
