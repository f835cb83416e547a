#!/usr/bin/perl
# SPDX-License-Identifier: BSD-3-Clause
# papi_memctl's help, manual page and completion agree with what it accepts.

use v5.36;

use Cli     qw(cli);
use Project qw(prefix root run slurp);
use Test::More;

my @subcommands = qw(record report diff stat peak doctor check list encode decode plan);
my $page        = run(qw(groff -man -ww -Tascii -P-cbou), root('docs/man/papi_memctl.1'));

is cli('--version')->{out}, 'papi_memctl ' . slurp(root('VERSION')), '--version';
is_deeply [ cli('--help')->{out} =~ /^  (\w+)  +[A-Z]/mg ], \@subcommands, '--help lists the subcommands';
is_deeply [ @{ cli() }{qw(status err)} ], [ 2, cli('--help')->{out} ], 'no subcommand is bad input';
is $page->{err}, q{}, 'the manual page formats without a warning';
like cli(qw(stat --int 0))->{err}, qr/could be any of --interval, --interval-count/, 'an ambiguous abbreviation';
like cli(qw(stat --interval-print 0))->{err}, qr/-I takes/, 'a second name for an option';

for my $subcommand (@subcommands) {
    my $help = cli($subcommand, '--help')->{out};
    is cli('help', $subcommand)->{out}, $help, "help $subcommand";
    like $help, qr/\AUsage: papi_memctl $subcommand .*^Examples:\n.*papi_memctl $subcommand/ms,
      'has usage and examples';
    for my $option ($help =~ /^  (?:-\w, )?(--[\w-]+(?: [A-Z]+)?)/mg) {
        my ($name, $value) = split q{ }, $option;
        is cli($subcommand, $name, $value ? 1 : (), '--help')->{status}, 0, "takes $name";
        like $page->{out}, qr/^ +(?:-\w, )?\Q$name\E\b/m, 'which is in the manual page';
    }
    for my $example ($help =~ /^  papi_memctl (.*--target.*)/mg) {
        is cli(split q{ }, $example =~ tr/'//dr)->{status}, 0, $example;
    }
}

# What bash would offer at the end of the line.
sub completions ($line) {
    my $script = <<~'END';
        source "$0"
        read -r _ _ function _ < <(complete -p papi_memctl)
        COMP_WORDBREAKS=$' \t\n"\'@><=;|&(:' COMP_LINE=$1 COMP_POINT=${#1}
        "$function"
        echo "${COMPREPLY[*]}"
        END
    my $result = run({ env => { PATH => prefix('bin') . ":$ENV{PATH}", PAPI_MEMCTL_TARGET => 'snbep' } },
        'bash', '-c', $script, root('utils/papi_memctl/papi_memctl.bash'), "papi_memctl $line");
    return $result->{out} =~ s/\n//r . $result->{err};
}

for (
    [ q{},                                         "@subcommands" ],
    [ 'd',                                         'diff doctor decode' ],
    [ '--v',                                       '--version' ],
    [ 'help pl',                                   'plan' ],
    [ 'stat --per',                                '--per-socket --per-die --per-node --per-channel' ],
    [ 'stat -e row_',                              'ROW_HITS ROW_EMPTIES ROW_CONFLICTS' ],
    [ 'stat -I 100 -e READS,WRITE_',               'READS,WRITE_BYTES' ],
    [ 'stat --event=TOT',                          'TOTAL_BYTES' ],
    [ 'stat -M row',                               'rows row_hit_ratio row_empty_ratio row_conflict_ratio' ],
    [ 'stat -r 3 -x , --onc',                      '--once' ],
    [ 'stat -I ',                                  q{} ],
    [ 'stat -- papi_command_l',                    'papi_command_line' ],
    [ 'stat ls --per',                             q{} ],
    [ 'encode UNC_M_PRE_COUNT:',                   'PAGE_MISS PAGE_CLOSE' ],
    [ 'encode memctl:::TOT',                       'TOTAL_BYTES' ],
    [ 'plan --target ws',                          'wsmex' ],
    [ 'plan --target nhmex BBOX_CMDS:RE',          'READS' ],
    [ 'decode --target=nhmex MEM_E',               'MEM_ECC_ERR' ],
    [ 'decode --target pentium R',                 q{} ],
    [ 'report --m',                                '--mixed' ],
    [ 'report R',                                  q{} ],
    [ 'peak ',                                     q{} ],
    [ 'check ',                                    q{} ],
  )
{
    is completions($_->[0]), $_->[1], "completes '$_->[0]'";
}

done_testing();
