/* SPDX-License-Identifier: BSD-3-Clause */
/* The limits that papi_memctld's manual states, under a clock that the test moves. */
#include "quota.h"
#include "tap.h"

static const uint64_t SECOND = 1000000000;
static const uint64_t START = 1000 * 1000000000ULL;

static struct quota quota;

/* How long a request that comes at `now` waits; -1 if it is turned away. */
static long long connect_at(uid_t uid, uint64_t now)
{
    struct account *account = quota_account(&quota, uid, now);
    uint64_t due = 0;

    return account && quota_enter(&quota, account, now, &due) ? (long long)(due - now) : -1;
}

static long long request_at(uid_t uid, uint64_t now)
{
    const long long wait = connect_at(uid, now);

    if (wait >= 0)
        quota_leave(&quota, quota_account(&quota, uid, now));
    return wait;
}

static void check_rate(void)
{
    int at_once = 0;

    quota = (struct quota){.rate = DEFAULT_RATE, .max_connections = MAX_CONNECTIONS};
    while (at_once < 20000 && request_at(7, START) == 0)
        at_once++;
    tap_is_int(at_once, 10000, "a user may make 10,000 requests at once");
    tap_is_int(request_at(7, START), 200000, "later ones wait 100 us each, in order");
    tap_is_int(request_at(8, START), 0, "another user does not wait");
    tap_is_int(request_at(7, START + SECOND / 100), 0, "a pause ends the waiting");
}

static void check_heavy_use(void)
{
    long long waited = 0;

    quota = (struct quota){.rate = DEFAULT_RATE, .max_connections = MAX_CONNECTIONS};
    for (uint64_t start = 0; start < 600; start++)
        for (int group = 0; group < 8 * 12 * 10; group++)
            waited |= request_at(7, START + start * SECOND / 10);
    tap_is_int(waited, 0, "10 passes on 96 boxes, started every 100 ms for a minute, never wait");
}

static void check_connections(void)
{
    int admitted = 0;

    quota = (struct quota){.rate = DEFAULT_RATE, .max_connections = MAX_CONNECTIONS};
    for (int i = 0; i < 1100; i++)
        admitted += connect_at(0, START) >= 0;
    tap_is_int(admitted, 1024, "a user may have 1,024 connections");
    tap_is_int(connect_at(0, START + 100 * SECOND), -1, "however long they have been open");
    quota_leave(&quota, quota_account(&quota, 0, START));
    tap_is_int(connect_at(0, START), 0, "and another when one has ended");
    for (uid_t uid = 1; uid < 5000; uid++)
        admitted += connect_at(uid, START) >= 0;
    tap_is_int(admitted, 4096, "all users together may have 4,096");
}

static void check_accounts(void)
{
    int served = 0;

    quota = (struct quota){.rate = 1, .max_connections = MAX_CONNECTIONS};
    for (uid_t uid = 0; uid < 5000; uid++)
        served += request_at(uid, START) == 0;
    tap_is_int(served, 4096, "an account that is in use is not given to another user");
    tap_is_int(request_at(0, START), (long long)SECOND, "so new users do not renew an allowance");
    tap_is_int(request_at(9999, START + SECOND), 0, "an idle account is");
}

static int lines_logged(bool is_grant, uint64_t now)
{
    int lines = 0;

    for (int i = 0; i < 100; i++)
        lines += quota_may_log(quota_account(&quota, 7, now), is_grant, now);
    return lines;
}

static void check_log(void)
{
    quota = (struct quota){.rate = DEFAULT_RATE, .max_connections = MAX_CONNECTIONS};
    tap_is_int(lines_logged(false, START), 20, "20 refusals are logged at once");
    tap_is_int(lines_logged(true, START), 1, "which does not hide the user's first grant");
    tap_is_int(lines_logged(false, START + SECOND), 1, "then one refusal a second");
    tap_is_int(lines_logged(true, START + SECOND), 1, "and one grant");
}

int main(void)
{
    check_rate();
    check_heavy_use();
    check_connections();
    check_accounts();
    check_log();
    return tap_done();
}
