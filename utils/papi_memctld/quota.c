/* SPDX-License-Identifier: BSD-3-Clause */
#include "quota.h"

#include "base/clock.h"

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static bool is_idle(const struct account *account, uint64_t now)
{
    return account->n_connections == 0 && account->requests_until <= now &&
           account->grants_logged_until <= now && account->refusals_logged_until <= now;
}

struct account *quota_account(struct quota *quota, uid_t uid, uint64_t now)
{
    struct account *spare = NULL;

    for (size_t i = 0; i < quota->n_accounts; i++) {
        if (quota->accounts[i].uid == uid)
            return &quota->accounts[i];
        if (!spare && is_idle(&quota->accounts[i], now))
            spare = &quota->accounts[i];
    }
    if (!spare && quota->n_accounts < MAX_CONNECTIONS)
        spare = &quota->accounts[quota->n_accounts++];
    if (spare)
        *spare = (struct account){.uid = uid};
    return spare;
}

/* Requests are served in the order of arrival, so that none of a user's processes starves. */
bool quota_enter(struct quota *quota, struct account *account, uint64_t now, uint64_t *due)
{
    if (quota->n_connections >= quota->max_connections ||
        account->n_connections >= MAX_USER_CONNECTIONS)
        return false;
    quota->n_connections++;
    account->n_connections++;
    account->requests_until = later(account->requests_until, now) + MEMCTL_SECOND / quota->rate;
    *due = later(account->requests_until, now + MEMCTL_SECOND) - MEMCTL_SECOND;
    return true;
}

void quota_leave(struct quota *quota, struct account *account)
{
    quota->n_connections--;
    account->n_connections--;
}

bool quota_may_speak(struct account *account, uint64_t round, size_t most)
{
    if (account->round != round)
        account->n_messages = 0;
    account->round = round;
    return account->n_messages++ < most;
}

bool quota_may_log(struct account *account, bool is_grant, uint64_t now)
{
    uint64_t *until = is_grant ? &account->grants_logged_until : &account->refusals_logged_until;
    const uint64_t next = later(*until, now) + MEMCTL_SECOND;

    if (next > now + (is_grant ? 1 : REFUSALS_LOGGED_AT_ONCE) * MEMCTL_SECOND)
        return false;
    *until = next;
    return true;
}
