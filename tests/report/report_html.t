# SPDX-License-Identifier: BSD-3-Clause
# report --html, as libxml2's parser of HTML reads it.

use v5.36;

use Cli        qw(cli cli_json near);
use File::Temp qw(tempdir);
use List::Util qw(uniq);
use Project    qw(run slurp);
use Runs       qw(part recorded_ranks save);
use Test::More;

my $work = tempdir(CLEANUP => 1);
my $page = "$work/page.html";

my $ODD = q{</title><script>a('&amp;')</script><img src=x>};

# For 3 s a node moves 8 GB/s in one function, of a peak of 9 GB/s; then for 1 s, 2 GB/s in another.
sub save_node ($run, $rank, %fields) {
    my @lines = (
        'p 10000000', "j 0 $rank", qq(f 1 "$ODD"), 'f 2 "tail"',
        (map { ("i ${_}000000000 3000000000 1000000000 3000000000 1000000000", 's 0 1 100') } 1 .. 3),
        'i 4000000000 1000000000 0 1000000000 0', 's 0 2 100', "x 4000000000 $rank 0 1", 'e 4000000000 0 0'
    );
    return save("$work/$run/n$rank.$rank.rec", part({ host => "n$rank", %fields }, @lines));
}

sub query ($xpath) {
    return run(qw(xmllint --html --nonet --xpath), $xpath, $page)->{out} =~ s/\n\z//r;
}

save_node('one', 0, host => $ODD, cpu => $ODD, command => [ './app', $ODD ]);
save("$work/one/ranks/0/papi_hl_output/rank_0.json", recorded_ranks(sub ($t) { 6e9 * $t }, [ [ $ODD, 0, 1 ] ]));
is(cli(qw(report --peak 9 --html), $page, "$work/one")->{status}, 0, 'the page is written');

my $report = cli_json(qw(report --peak 9), "$work/one");
is(query('string(//div[@class="verdict"]/p)'), $report->{verdict}[0], 'it has the verdict');
is(query('string(//h1)'),                      "./app $ODD",          'the command');
like(query('string(//dl)'), qr/\Q$ODD\E, Skylake-SP.*2027-01-15/s, 'the machine and the date');
is(query("string((//table)[$_]//td[\@class='text'])"), $ODD, "the first name of table $_") for 1 .. 3;
is(query('string(//svg/svg[1]/text)'), $ODD,   'the timeline names the first function');
is(query('string(//svg/svg[2]/text)'), 'tail', 'and the second');
near(query('string(//svg/svg[1]/@width)') / query('string(//svg/svg[2]/@width)'), 3, 0.01, 'each as wide as it lasts');

my ($zero, $peak, $line) = map { [ uniq query("string(//path[$_]/\@d)") =~ / ([\d.]+)H/g ] } '1', '@stroke-dasharray',
  '@class="line" and @stroke="#0072b2"';
is_deeply([ map { sprintf '%.1f', 9 * ($zero->[0] - $_) / ($zero->[0] - $peak->[0]) } @{$line} ],
    [qw(8.0 2.0)], 'the line is to scale with the peak');

is(query('count(//script | //img | //link | //@src | //@href)'), 0, 'there is no script, and no reference');
unlike(slurp($page), qr/url[(]|\@import|https?:/, 'nor any in its style');

save_node('many', $_, job_ranks => 1001) for 0 .. 999;
is(cli(qw(report --html), $page, "$work/many")->{status}, 0, 'a page for 1,000 nodes is written');
is(query('count(//path[@class="line"])'),                 1, 'it has one line');
like(query('string(//p[@class="legend"])'), qr/range of 1000 nodes/, 'and their range');
is(query('count(//td[starts-with(., "n")])'), 1000, 'a row for each');
like(query('string(//tr[@class="job"])'), qr/>=/, 'and a bound for the job, which lacks a rank');
cmp_ok(-s $page, '<', 300_000, 'in under 300 kB');

my $result = cli(qw(report --html /dev/full), "$work/one");
ok($result->{status} && $result->{err} =~ /No space left/, 'a full disk is an error');
my $old = slurp($page);
cli(qw(report --html), $page, "$work/absent");
is(slurp($page), $old, 'a report that fails leaves the old page');

done_testing;
