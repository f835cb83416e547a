/* SPDX-License-Identifier: BSD-3-Clause */
/* What the files of the PAPI front end share.  Only they include PAPI's internal headers. */
#ifndef MEMCTL_FRONT_H
#define MEMCTL_FRONT_H

#include "papi.h"
#include "papi_internal.h"
#include "papi_vector.h"

#include "eventset.h"

#define MEMCTL_EXPORT __attribute__((visibility("default")))

extern papi_vector_t _memctl_vector;

/* ---- component.c ---- */

/* Opens the machine at first use.  Returns a PAPI code; the core comes with PAPI_OK. */
int memctl_front_open(struct memctl **result);

/* Guards the core's pointer and the table of codes.  Never taken under a lock of PAPI's. */
void memctl_front_lock(void);
void memctl_front_unlock(void);

/* Returns the PAPI code for a status.  It keeps a failure's reason, and prints nothing. */
int memctl_front_code(int status);

/* The PAPI code for a status.  A failure's reason is printed if the user asked PAPI for that. */
int memctl_front_result(int status);
int memctl_front_refuse_overflow(void);

/* ---- events.c ---- */

/* Returns how many events a listing has, without their sub-events. */
int memctl_front_count_events(const struct memctl *core);

/* NULL if there is no such code.  Requests live until shutdown. */
const struct memctl_request *memctl_front_request(unsigned int code);
void memctl_front_forget_events(void);

int memctl_front_enum_events(unsigned int *code, int modifier);
int memctl_front_name_to_code(const char *name, unsigned int *code);
int memctl_front_code_to_name(unsigned int code, char *name, int size);
int memctl_front_code_to_descr(unsigned int code, char *description, int size);
int memctl_front_code_to_info(unsigned int code, PAPI_event_info_t *info);

/* ---- control.c and counting.c ---- */

/* PAPI's control state: zeroed at first, and freed by PAPI. */
struct memctl_control {
    struct memctl *core;
    struct memctl_options options;
    const EventSetInfo_t *papi_set;   /* NULL until an option is set, or the set starts */
    const void *thread_context;       /* see memctl_eventset; NULL until an option is set */
    struct memctl_eventset *eventset; /* NULL while the set is empty */
};

/* These are hooks of PAPI's vector, and return PAPI codes. */
int memctl_front_init_control(hwd_control_state_t *state);
int memctl_front_update(hwd_control_state_t *state, NativeInfo_t *events, int n,
                        hwd_context_t *context);
int memctl_front_ctl(hwd_context_t *context, int code, _papi_int_option_t *option);
int memctl_front_start(hwd_context_t *context, hwd_control_state_t *state);
int memctl_front_stop(hwd_context_t *context, hwd_control_state_t *state);
int memctl_front_read(hwd_context_t *context, hwd_control_state_t *state, long long **values,
                      int flags);
int memctl_front_reset(hwd_context_t *context, hwd_control_state_t *state);

#endif
