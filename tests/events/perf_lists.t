#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Every memory-controller event in the lists of perf 6.12 has its name and its encoding in memctl.

use v5.36;

use JSON::PP   qw(decode_json);
use Lab        qw(kernel_folder);
use List::Util qw(pairs);
use Project    qw(build root run slurp);
use Test::More;

my @LISTS = (
    jaketown       => 'snbep',
    ivytown        => 'ivbep',
    haswellx       => 'hswep',
    broadwellx     => 'bdx',
    broadwellde    => 'bdx',
    skylakex       => 'skx',
    cascadelakex   => 'skx',
    icelakex       => 'icx',
    sapphirerapids => 'spr',
    sapphirerapids => 'spr-hbm',
    emeraldrapids  => 'spr',
    graniterapids  => 'gnr',
    sierraforest   => 'gnr',
    grandridge     => 'gnr',
    knightslanding => 'knl',
    amdzen2        => 'zen2',
    amdzen3        => 'zen3',
    amdzen4        => 'zen4-df',
    amdzen4        => 'zen4',
    amdzen5        => 'zen5',
);

my ($GENERAL, $FIXED) = (0x0f, 0x10);

sub rows ($folder, $target) {
    my ($file, $field, $pattern) =
        $target =~ /^zen(?:[23]|4-df)$/ ? ('data-fabric', EventName => qr/^dram_channel|_beats_cs\d+$/)
      : $target =~ /^zen/               ? ('memory-controller', Unit => qr/^UMCPMC$/)
      : $target eq 'spr-hbm'            ? ('uncore-memory', Unit => qr/^MCHBM$/)
      :                                   ('uncore-memory', Unit => qr/^(?:iMC|iMC_DCLK|EDC_ECLK)$/i);
    return grep { $_->{$field} =~ $pattern } @{ decode_json(slurp(kernel_folder("pmu-events/x86/$folder/$file.json"))) };
}

# Returns "CONFIG COUNTERS". AMD's fabric has the upper bits of a code and of a mask elsewhere.
sub encoding ($row, $target) {
    my ($code, $mask) = map { hex($_ // 0) } $row->{EventCode}, $row->{UMask} // $row->{RdWrMask};
    my $counters = { FIXED => $FIXED, '0,1,2,3' => $GENERAL }->{ $row->{Counter} // '0,1,2,3' };

    # This name has always meant the fixed counter here, as it does in libpfm4.
    ($code, $counters) = (0xff, $FIXED) if $row->{EventName} eq 'UNC_M_CLOCKTICKS' && $target =~ /^(?:snbep|hswep)$/;

    # With the list's mask of 0, this would count the cycles in which the buffer is not empty.
    my ($entries) = ($row->{BriefDescription} // q{}) =~ /Umask must be set to .* [(](\d+) entries/;
    $mask = $entries // $mask;
    return sprintf '%x %x', $code & 0xff | ($code >> 8) << 32 | ($mask & 0xff) << 8 | ($mask >> 8) << 24, $counters;
}

# A row whose formula is not its own event alone is a metric, and its code that of one term.
sub is_metric ($row) {
    return defined $row->{MetricExpr} && index($row->{MetricExpr}, $row->{EventName}) < 0;
}

my $n_metrics = 0;
for my $pair (pairs @LISTS) {
    my ($folder, $target) = @{$pair};
    my @rows   = rows($folder, $target);
    my %listed = map { (lc $_->{EventName} => encoding($_, $target)) } grep { !is_metric($_) } @rows;
    my $ours   = run(build('tests/events/encodings'), $target, keys %listed)->{out};
    cmp_ok(scalar keys %listed, '>=', 7, "$folder is read");
    is_deeply({ $ours =~ /^(\S+) (.*)$/mg }, \%listed, keys(%listed) . " encodings are the same on $target");
    for my $metric (grep { is_metric($_) } @rows) {
        like(
            run(build('tests/events/encodings'), $target, $metric->{EventName})->{out},
            qr/refused: .*\Q$metric->{MetricExpr}\E/,
            "$metric->{EventName} is refused with its formula"
        );
        $n_metrics++;
    }
}
cmp_ok($n_metrics, '>=', 2, 'some rows are metrics');

my $fresh = run(root('scripts/write-intel-events'), kernel_folder('pmu-events/x86'));
ok($fresh->{out} eq slurp(root('native_tables/intel_events.c')),
    "intel_events.c is current; if not, run 'make intel-events'")
  or diag $fresh->{err};

done_testing();
