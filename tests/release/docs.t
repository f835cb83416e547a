#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# Runs every ```console block of the manual, and checks its links.
#
# A "$ " line is a bash command, run from the top of the checkout (writable in a guest); it must exit with 0, or with N if
# it ends in "# exits with N". The other lines must appear in its output, in order. Runs of spaces
# are equal, and "..." matches anything. Numbers must be the same.
#
# "<!-- lab: MACHINE SETTING=VALUE... -->" before a block runs it in that guest. Write "..." for a time
# or a rate, which depends on the host. The word "steady" among the settings adds traffic at a steady
# rate, on the clock that counts instructions. With that or TRAFFIC, a number may be off by 5%.
#
# `prove tests/release/docs.t :: PAGE...` checks only those pages.

use v5.36;

use File::Basename qw(dirname);
use Lab            qw(boot);
use List::Util     qw(all any);
use Project        qw(prefix root run slurp);
use Test::More;

chdir root() or BAIL_OUT('no checkout');
my @pages = @ARGV ? @ARGV : glob 'README* docs/*.md docs/*/*.md components/memctl/README.md';

sub commands_of ($page) {
    my $text = slurp($page);
    my @commands;
    while ($text =~ /(?:^<!-- lab: ([^>]+) -->\n+)?^```console\n(.*?)^```$/msg) {
        my ($machine, $block) = ($1 // 'host', $2);
        for my $part (grep { length } split /^\$ /m, $block) {
            my ($line, $output) = $part =~ /\A(.*?[^\\])\n(.*)\z/s;
            push @commands, { page => $page, machine => $machine, line => $line, output => $output };
        }
    }
    return @commands;
}

my $NUMBER = qr/\d+(?:[.,]\d+)*/;

sub is_close ($machine, $shown, $got) {
    return $shown eq $got if $machine !~ /\b(?:steady|TRAFFIC)\b/;
    ($shown, $got) = map { tr/,//dr } $shown, $got;
    return $got eq $shown if any { tr/.// > 1 } $shown, $got;    # a version
    return abs($got - $shown) <= $shown / 20;
}

# Looks for a line of the manual in the output, after the last one that was found.
sub find_line ($machine, $line, $output) {
    my @pieces  = split /(\s*[.]{3}\s*|\s+|$NUMBER)/, $line =~ s/^\s+|\s+$//gr;
    my @shown   = grep { /^\d/ } @pieces;
    my $pattern = join q{},
      map { /[.]{3}/ ? '.*?' : /^\s+$/ ? '[ \t]+' : /^\d/ ? "(?<!\\d)($NUMBER)" : quotemeta } @pieces;
    my $start = pos ${$output};
    while (${$output} =~ /$pattern/gc) {
        my @got = @{^CAPTURE};
        return 1 if all { is_close($machine, $shown[$_], $got[$_]) } keys @shown;
    }
    pos ${$output} = $start;
    return 0;
}

sub check ($command, $status, $output) {
    my ($expected) = $command->{line} =~ /# exits with (\d+)/;
    my @missing = grep { /\w/ && !find_line($command->{machine}, $_, \$output) } split /\n/,
      $command->{output};
    ok($status == ($expected // 0) && !@missing, "$command->{page}: $command->{line}" =~ s/\s+/ /gr)
      or diag join "\n", "status $status", (map { "missing: $_" } @missing), $output;
    return;
}

sub run_on_host (@commands) {
    my %env = (PATH => prefix('bin') . ":$ENV{PATH}", PAPI_MEMCTL_TARGET => undef);
    for my $command (@commands) {
        my $result = run({ env => \%env }, 'bash', '-c', "exec 2>&1; $command->{line}");
        check($command, $result->{status}, $result->{out});
    }
    return;
}

# A page must not depend on another's files, such as a remembered peak.
sub in_own_home ($command) {
    my $home = '/tmp/' . $command->{page} =~ tr{/}{-}r;
    return "export HOME=$home; mkdir -p $home && ln -sfn \"\$PWD\"/* $home && cd $home; exec 2>&1; $command->{line}";
}

sub run_in_lab ($guest, @commands) {
    my ($machine, @words) = split q{ }, $guest;
    my %settings = map { split /=/, s/^steady$/CLOCK=instructions/r, 2 } @words;
    my $traffic  = $guest =~ /\bsteady\b/ ? 'echo rate 10 3 >/proc/mcsim/ctl; ' : q{};
    my $steps    = boot($machine, \%settings, map { $_ => $traffic . in_own_home($commands[$_]) } keys @commands);
    check($commands[$_], $steps->{$_}{status}, $steps->{$_}{stdout}) for 0 .. $#commands;
    return;
}

my %commands;
push @{ $commands{ $_->{machine} } }, $_ for map { commands_of($_) } @pages;
ok($commands{host} && keys %commands > 1, 'the manual has commands for the host and for the lab')
  if !@ARGV;
run_on_host(@{ delete $commands{host} // [] });
run_in_lab($_, @{ $commands{$_} }) for sort keys %commands;

sub anchors_of ($page) {
    return map { lc s/[^\w\- ]//gr =~ tr/ /-/r => 1 } slurp($page) =~ /^#+ (.*)$/mg;
}

for my $page (@pages) {
    my @broken = grep {
        my ($path, $anchor) = split /#/;
        my $target = length $path ? dirname($page) . "/$path" : $page;
        !-e $target || ($anchor && !{ anchors_of($target) }->{$anchor})
    } grep { !/^https?:/ } slurp($page) =~ /\]\(([^)\s]+)\)/g;
    is_deeply(\@broken, [], "$page: every link leads somewhere");
}

# A ```c block is an excerpt of an example that is compiled.
my $examples = join "\n", map { slurp($_) =~ s/^\s+//mgr } glob 'docs/examples/*.c native_tables/*';
for my $page (@pages) {
    for my $block (slurp($page) =~ /^```c\n(.*?)^```$/msg) {
        my @strays = grep { /\w/ && index($examples, $_) < 0 } split /\n/, $block =~ s/^\s+//mgr;
        is_deeply(\@strays, [], "$page: its C is compiled");
    }
}

done_testing();
