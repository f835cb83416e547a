# SPDX-License-Identifier: BSD-3-Clause
package Runs;

# Writes made-up input for `papi_memctl report`, in the layouts of record, stat and PAPI's high-level API.

use v5.36;

use Exporter       qw(import);
use File::Basename qw(dirname);
use File::Path     qw(make_path);
use JSON::PP       ();
use List::Util     qw(sum0);
use POSIX          qw(strftime);
use Project        qw(spew);

our @EXPORT_OK = qw(node_records part rank_output recorded_ranks save);

my $JSON  = JSON::PP->new->allow_nonref->canonical;
my $EPOCH = 1_800_000_000;

# Writes a file and the folders above it, and returns its path.
sub save ($path, $text) {
    make_path(dirname($path));
    spew($path, $text);
    return $path;
}

sub _date ($seconds) {
    return sprintf '%s.%06dZ', strftime('%FT%T', gmtime $EPOCH + $seconds), 1e6 * ($seconds - int $seconds) + 0.5;
}

sub _values ($socket, $seconds, $read, $written) {
    my @values = ([ READ_BYTES => $read, 'bytes' ], [ WRITE_BYTES => $written, 'bytes' ]);
    my @rates  = defined $read ? map { $_ / $seconds } $read, $written, $read + $written : ();
    push @values, map { [ "${_}_bandwidth", shift @rates, 'B/s' ] } qw(read write total);
    return map {
        sprintf '{"socket":%s,"channel":null,"name":"%s","value":%s,"unit":"%s","status":"%s","share":1.0}',
          $socket, $_->[0], $_->[1] // 'null', $_->[2], defined $_->[1] ? 'counted' : 'not counted'
    } @values;
}

# Returns the lines of `stat --json` for a node. Its keys are:
#   host, boot, start (seconds after some moment), seconds, command, controller, error
#   job, job_ranks, ranks, local_ranks, expected_ranks, other_cpu_share, exit_status
#   bytes      [read, written]; or none, if it was not counted
#   sockets    a list of such pairs, in place of bytes
#   intervals  a list of such pairs, which share the seconds evenly
sub node_records (%node) {
    my ($start, $seconds) = ($node{start} // 0, $node{seconds} // 1);
    my @sockets   = @{ $node{sockets}   // [] };
    my @intervals = @{ $node{intervals} // [] };
    my @parts     = @sockets ? @sockets : @intervals;
    my @bytes     = @{ $node{bytes} // [] };
    @bytes = (sum0(map { $_->[0] } @parts), sum0(map { $_->[1] } @parts)) if @parts && !$node{error};

    my $members = sub (@keys) { return join q{}, map { qq(,"$_":) . $JSON->encode($node{$_}) } grep { defined $node{$_} } @keys };
    my $origin  = sprintf '"host":%s,"start":"%s"%s', $JSON->encode($node{host}), _date($start), $members->('job');
    my $layout = qq({"type":"%s","time":%s,"seconds":%s,"values":[%s],%s}\n);
    my $step   = $seconds / (@intervals || 1);
    my $text   = q{};
    for my $i (0 .. $#intervals) {
        my $values = join q{,}, _values('null', $step, @{ $intervals[$i] }[ 0, 1 ]);
        $text .= sprintf $layout, 'interval', ($i + 1) * $step, $step, $values, $origin;
    }
    my $values = join q{,}, (map { _values($_, $seconds, @{ $sockets[$_] }) } 0 .. $#sockets),
      _values('null', $seconds, @bytes[ 0, 1 ]);
    my $rest = sprintf '%s,"controller":"%s","command":%s,"exit_status":%d,"error":%s%s', $origin,
      $node{controller} // 'Skylake-SP', $JSON->encode($node{command} // ['./app']), $node{exit_status} // 0,
      $JSON->encode($node{error}), $members->(qw(boot job_ranks ranks local_ranks expected_ranks other_cpu_share));
    return $text . sprintf $layout, 'total', $seconds, $seconds, $values, $rest;
}

# Returns a rank's file, for a list of events and a list of calls for each thread. A call is
# [name, seconds, a count for each event..., the position of the call around it]. Like PAPI, this
# escapes nothing.
sub rank_output ($events, @threads) {
    my $definitions = join q{,}, map { _definition($_) } @{$events};
    my $threads     = join q{,},
      map { qq(\n    "$_":{\n      "regions":{) . _calls($events, $threads[$_]) . "\n      }\n    }" } 0 .. $#threads;
    return qq({\n  "papi_version":"7.2.0.0",\n  "cpu_info":"Xeon",\n)
      . qq(  "event_definitions":{$definitions\n  },\n  "threads":{$threads\n  }\n}\n);
}

sub _definition ($event) {
    return sprintf qq(\n    "%s":{\n      "component":"%s",\n      "type":"%s"\n    }), $event,
      ($event =~ /^(\w+):::/)[0] // 'perf_event', $event =~ /:(?:absolute|origin)/ ? 'instant' : 'delta';
}

sub _calls ($events, $calls) {
    my @texts;
    for my $call (@{$calls}) {
        my ($name, $seconds, @counts) = @{$call};
        my @members = (
            [ name => $name ], [ parent_region_id => $counts[ @{$events} ] // -1 ],
            [ real_time_nsec => sprintf '%.0f', $seconds * 1e9 ],
            map { [ $events->[$_], $counts[$_] ] } 0 .. $#{$events}
        );
        push @texts, sprintf qq(\n        "%d":{%s\n        }), scalar @texts,
          join q{,}, map { qq(\n          "$_->[0]":"$_->[1]") } @members;
    }
    return join q{,}, @texts;
}

# Returns a part of a recording: a header with these fields, and then the lines. `start` is in seconds
# after some moment, at which the node's clock reads 1000 s.
sub part ($fields, @lines) {
    my $start  = $fields->{start} // 0;
    my %header = (
        memctl_recording => 1,
        run              => 'test',
        host             => 'n1',
        boot             => $fields->{host} // 'n1',
        command          => ['./app'],
        controller       => 'Skylake-SP',
        sockets          => [ 0, 1 ],
        events           => [qw(READ_BYTES WRITE_BYTES)],
        interval_ns      => 1_000_000_000,
        clock_ns         => int 1e9 * (1000 + $start),
        %{$fields},
        start => _date($start),
    );
    return join q{}, map { "$_\n" } $JSON->encode(\%header), @lines;
}

# Returns a rank's file as `record` has PAPI write it. A call is [name, from, to, origin, the position
# of the call around it], in seconds after that moment. `$read` gives the bytes read by then, and a
# quarter as many are written. Each origin's total starts elsewhere.
sub recorded_ranks ($read, @threads) {
    my @events = map { "memctl:::$_" } (map { ($_, "$_:absolute") } qw(READ_BYTES WRITE_BYTES ELAPSED_NS)), 'READ_BYTES:origin';
    my $call   = sub ($name, $from, $to, $origin = 7, $parent = -1) {
        my ($rise, $end) = ($read->($to) - $read->($from), $read->($to) + 4000 * $origin);
        my @counts = ($rise, $end, $rise / 4, $end / 4, 1e9 * ($to - $from), 1e9 * (1000 + $to), $origin);
        return [ $name, $to - $from, (map { sprintf '%.0f', $_ } @counts), $parent ];
    };
    return rank_output(\@events, map { [ map { $call->(@{$_}) } @{$_} ] } @threads);
}

1;
