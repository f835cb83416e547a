/* SPDX-License-Identifier: BSD-3-Clause */
/* The grammar of event names, on a two-socket Sandy Bridge-EP. */
#include "names/request.h"
#include "tap.h"
#include "target.h"

static const struct {
    const char *typed;
    const char *canonical;
} spellings[] = {
    {"READ_BYTES", "READ_BYTES"},
    {"read_bytes", "READ_BYTES"},
    {"READS:Socket=1", "READS:socket=1"},
    {"READS:socket=LOCAL", "READS:socket=local"},
    {"READS:cpu=0", "READS:socket=0"},
    {"READS:cpu=8", "READS:socket=1"},
    {"READS:cpu=8:socket=1", "READS:socket=1"},
    {"READS:once:group=07:channel=3:socket=0", "READS:socket=0:channel=3:group=7:once"},
    {"ELAPSED_NS:once", "ELAPSED_NS:once"},
    {"UNC_M_CAS_COUNT:RD", "UNC_M_CAS_COUNT:RD"},
    {"UNC_M_CAS_COUNT.RD", "UNC_M_CAS_COUNT:RD"},
    {"unc_m_cas_count.rd_underfill", "UNC_M_CAS_COUNT:RD_UNDERFILL"},
    {"CAS_COUNT_RD", "UNC_M_CAS_COUNT:RD"},
    {"CAS_COUNT_RD_REG:channel=1", "UNC_M_CAS_COUNT:RD_REG:channel=1"},
    {"DRAM_CLOCKTICKS", "UNC_M_CLOCKTICKS"},
    {"cas_count_write", "UNC_M_CAS_COUNT:WR"},
    {"snbep_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0", "UNC_M_CAS_COUNT:RD:socket=0:channel=0"},
    {"SNBEP_UNC_IMC3::UNC_M_ACT_COUNT", "UNC_M_ACT_COUNT:channel=3"},
    {"UNC_M_CAS_COUNT:t=2:RD", "UNC_M_CAS_COUNT:RD:t=2"},
    {"UNC_M_RPQ_OCCUPANCY:t=0x10:i=1:e", "UNC_M_RPQ_OCCUPANCY:e:i:t=16"},
    {"UNC_M_RPQ_OCCUPANCY:t=0:e=0:i=0", "UNC_M_RPQ_OCCUPANCY"},
    {"UNC_M_CAS_COUNT:RD:WR", "UNC_M_CAS_COUNT:ALL"},
    {"UNC_M_PRE_COUNT:0x1", "UNC_M_PRE_COUNT:PAGE_MISS"},
    {"UNC_M_PRE_COUNT:0x3", "RAW:box=imc:config=0x302"},
    {"UNC_M_PRE_COUNT:0x3:t=1", "RAW:box=imc:config=0x1000302"},
    {"uncore_imc/cas_count_read/", "UNC_M_CAS_COUNT:RD"},
    {"imc/cas_count_read/", "UNC_M_CAS_COUNT:RD"},
    {"uncore_imc_2/cas_count_write/:socket=1", "UNC_M_CAS_COUNT:WR:socket=1:channel=2"},
    {"uncore_imc/event=0x04,umask=3/", "UNC_M_CAS_COUNT:RD"},
    {"uncore_imc/event=0x04,umask=0xf/", "UNC_M_CAS_COUNT:ALL"},
    {"uncore_imc/config=0xc04,name=writes/", "UNC_M_CAS_COUNT:WR"},
    {"uncore_imc/unc_m_pre_count.page_miss/", "UNC_M_PRE_COUNT:PAGE_MISS"},
    {"uncore_imc/cas_count_read,umask=0xc/", "UNC_M_CAS_COUNT:ALL"},
    {"uncore_imc/cas_count_read,thresh=2,edge/", "UNC_M_CAS_COUNT:RD:e:t=2"},
    {"uncore_imc/umask=1,cas_count_read/", "UNC_M_CAS_COUNT:RD"}, /* perf ORs them */
    {"uncore_imc/ event = 4 ,\tumask=3 /", "UNC_M_CAS_COUNT:RD"},
    {"uncore_imc/clockticks/", "UNC_M_CLOCKTICKS"},
    {"uncore_imc/event=0x80,edge=1/", "RAW:box=imc:config=0x40080"},
    {"uncore_imc/event=0x04/", "RAW:box=imc:config=0x4"},
    {"uncore_imc/event=0/", "RAW:box=imc:config=0x0"},
    {"raw:CONFIG=772:box=IMC", "UNC_M_CAS_COUNT:RD"},
    {"RAW:box=imc:config=0x7e:channel=1:config1=0", "RAW:box=imc:config=0x7e:channel=1"},
};

static const struct {
    const char *typed;
    int status;
    const char *reason;
} refusals[] = {
    {"", MEMCTL_NO_EVENT, "missing"},
    {":socket=0", MEMCTL_NO_EVENT, "missing"},
    {"READ_BYTE", MEMCTL_NO_EVENT, "the nearest is READ_BYTES"},
    {"READ:BYTES", MEMCTL_NO_EVENT, "the nearest is READ_BYTES"},
    {"READ_BYTES ", MEMCTL_NO_EVENT, "the nearest is READ_BYTES"},
    {"READ_BYTES=instant", MEMCTL_NO_EVENT, "no event 'READ_BYTES=instant'"},
    {"CAS_CONT_RD", MEMCTL_NO_EVENT, "the nearest is UNC_M_CAS_COUNT:RD"},
    {"READS\033[2J", MEMCTL_NO_EVENT, "'READS?[2J'"},
    {"UNC_M_CAS_COUNT:RDD", MEMCTL_BAD_QUALIFIER, "nearest is UNC_M_CAS_COUNT:RD)"},
    {"UNC_M_PRE_COUNT.MISS", MEMCTL_BAD_QUALIFIER, "PAGE_MISS, PAGE_CLOSE"},
    {"UNC_M_CAS_COUNT:RD:HIGH", MEMCTL_BAD_QUALIFIER, "takes no ':HIGH'"},
    {"UNC_M_PRE_COUNT:0x100", MEMCTL_BAD_QUALIFIER, "no sub-event '0x100'"},
    {"READS:", MEMCTL_BAD_QUALIFIER, "missing after a ':'"},
    {"READS:junk", MEMCTL_BAD_QUALIFIER, "choose from socket, cpu, channel, group, once"},
    {"READS:sokcet=0", MEMCTL_BAD_QUALIFIER, "takes no ':sokcet'"},
    {"READS:t=1", MEMCTL_BAD_QUALIFIER, "takes no ':t'"},
    {"READS:socket=2", MEMCTL_BAD_QUALIFIER, "choose from 0, 1"},
    {"READS:socket", MEMCTL_BAD_QUALIFIER, "0, 1 or local"},
    {"READS:socket=", MEMCTL_BAD_QUALIFIER, "0, 1 or local"},
    {"READS:socket=-1", MEMCTL_BAD_QUALIFIER, "0, 1 or local"},
    {"READS:socket=0x", MEMCTL_BAD_QUALIFIER, "0, 1 or local"},
    {"READS:socket=0,1", MEMCTL_BAD_QUALIFIER, "0, 1 or local"},
    {"READS:socket=4294967296", MEMCTL_BAD_QUALIFIER, "0, 1 or local"},
    {"READS:socket=0:SOCKET=0", MEMCTL_BAD_QUALIFIER, "twice"},
    {"READS:socket=0:cpu=8", MEMCTL_BAD_QUALIFIER, "two sockets"},
    {"READS:socket=local:cpu=0", MEMCTL_BAD_QUALIFIER, "two sockets"},
    {"READS:cpu=0:socket=local", MEMCTL_BAD_QUALIFIER, "two sockets"},
    {"READS:cpu=16", MEMCTL_BAD_QUALIFIER, "from 0 to 15"},
    {"READS:channel=4", MEMCTL_BAD_QUALIFIER, "choose from 0, 1, 2, 3"},
    {"READS:channel=1 ", MEMCTL_BAD_QUALIFIER, "a channel's number"},
    {"ELAPSED_NS:socket=2", MEMCTL_BAD_QUALIFIER, "choose from 0, 1"},
    {"READS:group=x", MEMCTL_BAD_QUALIFIER, "needs a number"},
    {"READS:once=1", MEMCTL_BAD_QUALIFIER, "takes no value"},
    {"READS:once:socket=local", MEMCTL_BAD_QUALIFIER, "use one of the two"},
    {"UNC_M_CLOCKTICKS:t=1", MEMCTL_BAD_QUALIFIER, "takes no ':t'"},
    {"UNC_M_RPQ_OCCUPANCY:t=256", MEMCTL_BAD_QUALIFIER, "from 0 to 255"},
    {"UNC_M_RPQ_OCCUPANCY:t", MEMCTL_BAD_QUALIFIER, "from 0 to 255"},
    {"UNC_M_RPQ_OCCUPANCY:e=2:t=1", MEMCTL_BAD_QUALIFIER, "from 0 to 1"},
    {"UNC_M_RPQ_OCCUPANCY:e", MEMCTL_BAD_QUALIFIER, "without ':t=N'"},
    {"UNC_M_RPQ_OCCUPANCY:i:t=0", MEMCTL_BAD_QUALIFIER, "without ':t=N'"},
    {"snbep_unc_imc4::UNC_M_ACT_COUNT", MEMCTL_BAD_QUALIFIER, "0, 1, 2, 3"},
    {"snbep_unc_imc0::UNC_M_ACT_COUNT:channel=1", MEMCTL_BAD_QUALIFIER, "already chooses"},
    {"skx_unc_imc0::UNC_M_ACT_COUNT", MEMCTL_NO_EVENT, "snbep_unc_imc[N]"},
    {"memctl:::READS", MEMCTL_NO_EVENT, "not a memory controller"},
    {"uncore_cbox_0/event=1/", MEMCTL_NO_EVENT, "uncore_imc[_N]"},
    {"uncore_imc/event=0x04", MEMCTL_NO_EVENT, "the last '/' is missing"},
    {"uncore_imc/cas_count_read,thresh=1", MEMCTL_NO_EVENT, "the last '/' is missing"},
    {"uncore_imc/event=1 2/", MEMCTL_BAD_QUALIFIER, "is not a number"},
    {"uncore_imc/r400304/", MEMCTL_BAD_QUALIFIER, "bits 0x400000"},
    {"uncore_imc/r30x/", MEMCTL_BAD_QUALIFIER, "no term 'r30x'"},
    {"uncore_imc_1/CAS_COUNT_RD:MBOX2C0", MEMCTL_BAD_QUALIFIER, "two PMUs"},
    {"CAS_COUNT_RD:MBOX4C0", MEMCTL_BAD_QUALIFIER, "0, 1, 2, 3"},
    {"CAS_COUNT_RD:MBOX0", MEMCTL_BAD_QUALIFIER, "takes no ':MBOX0'"},
    {"uncore_imc//", MEMCTL_BAD_QUALIFIER, "no term ''"},
    {"uncore_imc/name=x/", MEMCTL_BAD_QUALIFIER, "no term selects"},
    {"uncore_imc/event=4/u", MEMCTL_BAD_QUALIFIER, "'u' follows"},
    {"uncore_imc/event=4/:RD", MEMCTL_BAD_QUALIFIER, "takes no ':RD'"},
    {"uncore_imc/event=0x100/", MEMCTL_BAD_QUALIFIER, "from 0 to 0xff"},
    {"uncore_imc/event=4,event=4/", MEMCTL_BAD_QUALIFIER, "twice"},
    {"uncore_imc/evnt=4/", MEMCTL_BAD_QUALIFIER, "event=, umask="},
    {"uncore_imc/reads/", MEMCTL_BAD_QUALIFIER, "no term 'reads'"},
    {"uncore_imc/cas_count_read,cas_count_write/", MEMCTL_BAD_QUALIFIER, "two events"},
    {"uncore_imc/config=0x400304/", MEMCTL_BAD_QUALIFIER, "bits 0x400000"},
    {"uncore_imc/event=1,config1=1/", MEMCTL_BAD_QUALIFIER, "config1 sets"},
    {"uncore_imc/event=0xff,umask=1/", MEMCTL_BAD_QUALIFIER, "dedicated counter"},
    {"RAW:config=1", MEMCTL_BAD_QUALIFIER, "choose from imc"},
    {"RAW:box=imc", MEMCTL_BAD_QUALIFIER, ":config=N"},
    {"RAW:box=imc:config=1:config1", MEMCTL_BAD_QUALIFIER, ":config1=N"},
    {"RAW:box=imc:config=0x10000000000000000", MEMCTL_BAD_QUALIFIER, "64-bit"},
};

static void check_lengths(const struct memctl_catalog *catalog)
{
    static char text[1 << 20] = "READS:group=";
    const size_t start = strlen(text);
    struct memctl_request *request = NULL;

    memset(text + start, '0', 1024 - start);
    tap_is_int(memctl_parse(catalog, text, &request), MEMCTL_OK, "a name may have 1,024 bytes");
    tap_is_str(request ? request->name : NULL, "READS:group=0", "and is read whole");
    free(request);
    text[1024] = '0';
    tap_is_int(memctl_parse(catalog, text, &request), MEMCTL_INVALID, "but not 1,025");
    memset(text, ':', sizeof(text) - 1);
    tap_is_int(memctl_parse(catalog, text, &request), MEMCTL_INVALID, "or a megabyte");
    tap_contains(memctl_reason(), "at most 1024 bytes", "and the reason gives the limit");
}

static void check_bare_event(const struct memctl_catalog *catalog)
{
    struct memctl_request *request = NULL;

    memctl_parse(catalog, "UNC_M_PRE_COUNT", &request);
    tap_is_int(request ? memctl_request_check_countable(request) : 0, MEMCTL_BAD_QUALIFIER,
               "an event without a default sub-event has a name, but cannot count");
    tap_contains(memctl_reason(), "PAGE_MISS, PAGE_CLOSE", "and the reason lists its sub-events");
    free(request);
}

int main(void)
{
    struct memctl_catalog *catalog = NULL;
    struct memctl_request *request = NULL;

    if (!tap_is_int(target_open("SNBEP", &catalog), MEMCTL_OK, "the target opens"))
        return tap_done();
    for (size_t i = 0; i < MEMCTL_COUNT(spellings); i++) {
        memctl_parse(catalog, spellings[i].typed, &request);
        tap_is_str(request ? request->name : memctl_reason(), spellings[i].canonical, "%s",
                   spellings[i].typed);
        free(request);
    }
    for (size_t i = 0; i < MEMCTL_COUNT(refusals); i++) {
        tap_is_int(memctl_parse(catalog, refusals[i].typed, &request), refusals[i].status,
                   "refusal %zu has its status", i);
        tap_contains(memctl_reason(), refusals[i].reason, "and its reason");
        free(request);
    }
    check_lengths(catalog);
    check_bare_event(catalog);
    target_close(catalog);

    tap_is_int(target_open("sandy", &catalog), MEMCTL_INVALID, "an unknown target");
    tap_contains(memctl_reason(), "snbep", "gets a list of the known ones");
    return tap_done();
}
