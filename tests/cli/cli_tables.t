#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl list, encode, decode and plan. The numbers are those of Linux's driver and libpfm4.

use v5.36;

use Cli        qw(cli cli_json);
use List::Util qw(all any);
use Project    qw(prefix run);
use Test::More;

sub names ($items) { return [ map { $_->{name} } @{$items} ] }
sub lines (@arguments) { return [ split /\n/, cli(@arguments)->{out} ] }

subtest 'list' => sub {
    my $list   = cli_json(qw(list --target snbep));
    my %events = map { $_->{name} => $_ } @{ $list->{events} };
    is $events{READ_BYTES}{definition},          '64 x READS',                      'a definition';
    is $events{'UNC_M_CAS_COUNT:WR'}{encoding}, 'uncore_imc/event=0x4,umask=0xc/', 'an encoding';
    ok !$events{UNC_M_PRE_COUNT}{countable}, 'an event that needs a sub-event';

    my $text = cli(qw(list --target snbep))->{out};
    ok((all { $text =~ /^ +\Q$_\E( |$)/m } keys %events), 'the text has every event');
    like $text, qr{= UNC_M_RPQ_OCCUPANCY / UNC_M_RPQ_CYCLES_NE$}m, 'and formulas';
    unlike $text, qr/^.{101}/m, 'within 100 columns';
    like cli(qw(list --target nhmex CAS_RD_CLS))->{out}, qr/[(]unconfirmed:/, 'doubts are shown';

    is_deeply lines(qw(list --target snbep --names row_*)), [qw(ROW_HITS ROW_EMPTIES ROW_CONFLICTS)],
      'a shell pattern';
    is_deeply lines(qw(list --target snbep --names), 'blocked all'),
      ['UNC_M_POWER_CRITICAL_THROTTLE_CYCLES'], 'words of a description';
    is cli(qw(list --target snbep xyzzy))->{status}, 1, 'no match is a negative answer';
    like cli({ env => { PAPI_MEMCTL_TARGET => 'wsmex' } }, 'list')->{out}, qr/^Westmere-EX/,
      'PAPI_MEMCTL_TARGET';
    like cli({ env => { PAPI_MEMCTL_TARGET => 'wsmex' } }, qw(list --target nhmex))->{out},
      qr/^Nehalem-EX/, 'and --target above it';
};

subtest 'metrics are offered where inputs and formula exist' => sub {
    my %families = (
        snbep  => 'bandwidth power queues rows',
        ivbep  => 'bandwidth rows',
        skx    => 'bandwidth power queues rows',
        nhmex  => 'bandwidth rows',
        cpc925 => 'bandwidth rows',
        zen4   => 'bandwidth',
        client => 'bandwidth',
    );
    for my $target (sort keys %families) {
        my %seen = map { $_->{family} => 1 } @{ cli_json(qw(list metrics --target), $target)->{metrics} };
        is "@{[ sort keys %seen ]}", $families{$target}, $target;
    }
    is scalar @{ cli_json(qw(list metrics --target snbep))->{metrics} }, 16, 'snbep has them all';
};

subtest 'encode' => sub {
    for (
        [ qw(snbep memctl:::READS), 'uncore_imc/event=0x4,umask=0x3/' ],
        [ qw(snbep UNC_M_RPQ_OCCUPANCY:t=5:i:channel=2), 'uncore_imc_2/event=0x80,inv=0x1,thresh=0x5/' ],
        [ qw(nhmex BBOX_CMDS:WRITES), 'uncore_mbox/inc_sel=0xd,wrap_mode=0x1,fvc=0x2820/' ],
        [ qw(wsmex BBOX_CMDS:WRITES), 'uncore_mbox/inc_sel=0xd,wrap_mode=0x1,fvc=0x5040/' ],
      )
    {
        is cli('encode', '--target', @{$_}[ 0, 1 ])->{out}, "$_->[2]\n", "@{$_}[0, 1]";
    }
    like cli(qw(encode --target wsmex ROW_EMPTIES:channel=0))->{out},
      qr{^[{]uncore_mbox_0/inc_sel=0x15,[^/]*/,uncore_mbox_0/inc_sel=0x16,[^/]*pgt=0x800[^/]*/[}]$},
      'a carrier is in a group';

    my $hits = cli(qw(encode --target snbep ROW_HITS));
    like $hits->{err}, qr{^# ROW_HITS = .*- uncore_imc/event=0x1/}, 'the sum is told apart';
    is_deeply {
        map { $_->{config} => $_->{weight} }
          @{ cli_json(qw(encode --target snbep ROW_HITS))->{events}[0]{counters} }
    }, { '0x304' => 1, '0xc04' => 1, '0x1' => -1 }, 'and has weights in JSON';

    my $numbers = cli(qw(encode --target cpc925 READ_BYTES))->{out};
    like $numbers, qr{^mem/event=0x4,access=0x1,}, 'published numbers where there is no driver';
    like cli(qw(decode --target cpc925), $numbers =~ s/\n//r)->{out}, qr/^MEM_BEATS:rd$/m,
      'which decode takes';
    my $beats = cli_json(qw(encode --target cpc925 READ_BYTES))->{events}[0];
    ok !defined $beats->{perf} && !exists $beats->{counters}[0]{config}, 'and no invented bits';
};

sub fields (@arguments) {
    my $counter = cli_json('decode', '--target', @arguments)->{events}[0]{counters}[0];
    return { map { $_->{name} => $_->{value} } grep { $_->{value} } @{ $counter->{fields} } };
}

subtest 'decode' => sub {
    for (
        [ 'nhmex uncore_mbox_0/inc_sel=0xa,pld=0x0500,iss=0x0/', 'DRAM_CMD:CAS_RD_CLS:channel=0' ],
        [ 'nhmex 0x1a00 0x2800',                                 'BBOX_CMDS:READS' ],
        [ 'nhmex 0x1a00:0x2820',                                 'BBOX_CMDS:WRITES' ],
        [ 'wsmex config1=0x5040 config=0x1a40',                  'BBOX_CMDS:WRITES' ],
        [ 'wsmex config=0x1a00,config1=0x5000',                  'BBOX_CMDS:READS' ],
        [ 'snbep 772',                                           'UNC_M_CAS_COUNT:RD' ],
        [ 'snbep snbep_unc_imc1::UNC_M_CAS_COUNT:WR',            'UNC_M_CAS_COUNT:WR:channel=1' ],
        [ 'snbep 0x77',                                          'RAW:box=imc:config=0x77' ],
      )
    {
        is lines(qw(decode --target), split q{ }, $_->[0])->[0], $_->[1], $_->[0];
    }
    is_deeply fields(qw(snbep 0x5800080)), { event => 0x80, inv => 1, thresh => 5 }, 'fields';
    is_deeply fields('nhmex', 'uncore_mbox/inc_sel=0xe,fvc=0x14020/'),
      { inc_sel => 0xe, bcmd => 1, slot1 => 5 }, 'as given: in slot 1, without wrap_mode';
    is fields(qw(nhmex 0x3600 0x81))->{unexplained}, 0x81, 'bits that nothing reads are shown';
    is cli_json(qw(decode --target nhmex --box bbox 0x58))->{events}[0]{counters}[0]{box}, 'bbox', '--box';
    like cli(qw(decode --target nhmex 0x1a00 0x2820))->{out}, qr/^ +FVC\[7:5\] +bcmd = 0x1 +\w/m,
      'the text has register, bits, value and meaning';
    is_deeply [ map { $_->{event} } @{ cli_json(qw(decode --target snbep TOTAL_BYTES))->{events}[0]{counters} } ],
      [qw(UNC_M_CAS_COUNT:RD UNC_M_CAS_COUNT:WR)], 'the counters behind a portable event';
};

# Decoding may give another name for the same encoding, so encodings are compared.
sub check_round_trip ($target) {
    my @names = map { $_->{name} }
      grep { $_->{countable} && !$_->{portable} } @{ cli_json(qw(list --target), $target)->{events} };
    my $encode = sub (@events) {
        [ map { $_->{perf} } @{ cli_json(qw(encode --target), $target, @events)->{events} } ];
    };
    my $first   = $encode->(@names);
    my @counted = map { m{(\w+/[^/]*/)} } @{$first};
    my $decoded = names(cli_json(qw(decode --target), $target, map { s{_0/}{/}r } @counted)->{events});
    ok @names && !(any { /^RAW/ } @{$decoded}), "$target: every encoding decodes to an event";
    return is_deeply $encode->(@{$decoded}), $first, "$target: which encodes alike";
}

subtest 'there and back' => sub { check_round_trip($_) for qw(snbep nhmex wsmex icx zen4 client) };

subtest 'plan' => sub {
    my @merged = qw(plan --target nhmex BBOX_CMDS:WRITES MEM_ECC_ERR);
    my $plan   = cli_json(@merged);
    is cli(@merged)->{status}, 0, 'a set that fits';
    ok $plan->{fits} && $plan->{optimal} && !exists $plan->{conflict}, 'says so';
    is_deeply [ map { $_->{events} } @{ $plan->{passes} } ], [ [ @merged[ 3, 4 ] ] ], 'in one pass';
    like cli(@merged)->{out}, qr/register +FVC = 0x(6820|14820)$/m, 'with the merged register';

    my @colliding = qw(plan --target nhmex CYCLES BBOX_CMDS:READS PAGE_HIT BBOX_CMDS:WRITES ELAPSED_NS);
    $plan = cli_json(@colliding);
    is cli(@colliding)->{status},                  1, 'one that does not';
    is cli(@colliding, '--multiplex')->{status}, 0, 'unless it may be multiplexed';
    ok !$plan->{fits}, 'says so';
    is_deeply $plan->{conflict}{events}, [qw(BBOX_CMDS:READS BBOX_CMDS:WRITES)], 'who collides';
    like $plan->{conflict}{resource}, qr/FVC/, 'on what';
    is scalar @{ $plan->{passes} }, 2, 'two passes';
    is_deeply [ sort map { @{ $_->{events} } } @{ $plan->{passes} } ], [ sort @colliding[ 3 .. 7 ] ],
      'hold each event once';

    my @grouped = qw(plan --target nhmex --multiplex BBOX_CMDS:READS:group=1 BBOX_CMDS:WRITES:group=1);
    is cli(@grouped)->{status}, 1, 'a group that cannot fit';
    is_deeply cli_json(@grouped)->{passes}, [], 'has no passes';
    is cli(qw(plan --target nhmex BBOX_CMDS:READS:channel=0 BBOX_CMDS:WRITES:channel=1))->{status}, 0,
      'different boxes do not collide';
    my @apart = qw(plan --target nhmex BBOX_CMDS:READS:socket=0 BBOX_CMDS:WRITES:socket=1);
    is_deeply [ map { s/.*fvc=|\W$//gr } @{ cli_json(@apart)->{passes}[0]{perf_by_socket} } ],
      [qw(0x2800 0x2820)],
      'perf gets a command for each socket';
    unlike cli(@apart)->{out}, qr/perf stat -a -e/, 'and none for all';
    like cli(qw(plan --target nhmex), "uncore_mbox/$_/")->{err}, qr/the kernel would ignore bits/, "$_ is refused"
      for 'bbox_cmds_read,filter_cfg_en=1', 'inc_sel=0xd,pld=0x2800', 'inc_sel=0xa,filter_match=0x40';
    like cli(qw(plan --target wsmex ROW_EMPTIES))->{out}, qr/counter \d +[(]a carrier/, 'a carrier is shown';

    my @seven = qw(plan --target cpc925 --multiplex TOTAL_BYTES READS WRITES -M rows);
    is cli(@seven)->{status}, 1, 'without a driver nothing is multiplexed';
    like cli(@seven)->{out}, qr/In separate runs, it takes 2 passes/, 'but runs can be repeated';

    $plan = cli_json(qw(plan --target snbep -e READS:group=1 -M queues));
    my %passes_of;
    for my $pass (@{ $plan->{passes} }) {
        $passes_of{$_}{$pass} = 1 for map { /group=(\d+)/ } grep { !/^ELAPSED/ } @{ $pass->{events} };
    }
    is_deeply [ map { scalar keys %{$_} } values %passes_of ], [ (1) x 7 ],
      q{each metric's inputs share a group of their own, and a pass};
};

subtest 'bad input' => sub {
    for (
        [ 'lst',                                     qr/did you mean 'list'/ ],
        [ 'list --target pentium',                   qr/choose from .*snbep/ ],
        [ 'list --target',                           qr/--target needs a value/ ],
        [ 'list --csv',                              qr/list has no option '--csv'/ ],
        [ 'list -xy',                                qr/list has no option '-x'/ ],
        [ 'encode --target snbep',                   qr/needs an event/ ],
        [ 'encode --target snbep READS REEDS',       qr/'REEDS'.*READS/ ],
        [ 'encode --target snbep UNC_M_PRE_COUNT',   qr/PAGE_MISS/ ],
        [ 'encode --target snbep READS:socket=9',    qr/no socket 9/ ],
        [ "encode --target snbep \e[2J\xff",         qr/^[^\e\xff]*$/ ],
        [ 'decode --target snbep 0xzz',              qr/not a 64-bit number/ ],
        [ 'decode --target snbep 1 2 3 4',           qr/one at a time/ ],
        [ 'decode --target snbep 0x10004',           qr/bits 0x10000/ ],
        [ 'decode --target snbep --box mbox 4',      qr/choose from imc/ ],
        [ 'plan --target snbep READS,',              qr/name is missing/ ],
        [ 'plan --target snbep -M latency',          qr/no metric 'latency'; choose from bandwidth/ ],
        [ 'plan --target nhmex -M queues',           qr/Nehalem-EX lacks/ ],
        [ 'stat -I 0.5',                             qr/whole number of milliseconds/ ],
        [ 'stat --csv --json',                       qr/one of --csv and --json/ ],
        [ 'stat --per-socket --per-channel',         qr/one of --per-socket/ ],
        [ 'stat -p 1',                               qr/cannot tell processes or CPUs apart/ ],
        [ 'stat -C 0 true',                          qr/cannot tell processes or CPUs apart.*--per-socket/ ],
        [ 'stat -x" true',                           qr/-x takes a separator/ ],
        [ 'stat -r 3',                               qr/-r needs a command/ ],
        [ 'stat --interval-count 3',                 qr/needs -I/ ],
        [ 'stat --once',                             qr/needs each rank's command/ ],
        [ 'stat --once -r 2 true',                   qr/leave out -r/ ],
        [ 'stat --prometheus',                       qr/needs -o FILE/ ],
        [ 'stat --prometheus -o x -M rows',          qr/leave out -M/ ],
        [ 'plan --target snbep {READS,WRITES',       qr/lacks its '}'/ ],
        [ 'plan --target snbep {READS,{WRITES}}',    qr/a group is written/ ],
        [ 'check --tolerance 0',                     qr/from 1 to 50/ ],
        [ 'doctor please',                           qr/takes no argument/ ],
      )
    {
        my $result = cli(split q{ }, $_->[0]);
        is_deeply [ @{$result}{qw(status out)} ], [ 2, q{} ], $_->[0] =~ tr/ -~//cdr;
        like $result->{err}, $_->[1], 'names the cause';
    }
};

is_deeply cli_json(qw(plan --target skx),
    'uncore_imc_0/UNC_M_CAS_COUNT:RD,uncore_imc_1/UNC_M_CAS_COUNT:RD,uncore_imc_2/event=4,umask=3/')->{passes}[0]{events},
  [ map { "UNC_M_CAS_COUNT:RD:channel=$_" } 0 .. 2 ], 'a single slash does not hide the next comma';

# The misspelled name at the end would be the error, if all of the names were parsed first.
my @many = map { sprintf 'RAW:box=imc:config=%#x', ($_ >> 8 << 24) + ($_ % 256 << 8) + 4 } 1 .. 51_200;
like cli(qw(plan --target snbep), @many, 'REEDS')->{err}, qr/a set holds at most \d+ events/,
  'too many events are refused as soon as the set is full';

my $planning = cli({ env => { PAPI_MEMCTL_TARGET => 'snbep' } }, qw(stat echo ran));
is_deeply [ @{$planning}{qw(status out)} ], [ 1, q{} ], 'stat refuses a planning target';
like $planning->{err}, qr/PAPI_MEMCTL_TARGET is set/, 'and says why';

my $full = run('sh', '-c', '"$0" list --target snbep >/dev/full', prefix('bin/papi_memctl'));
is $full->{status}, 1, 'output that cannot be written is an error';

done_testing();
