# SPDX-License-Identifier: BSD-3-Clause
package Lab;

# Runs test steps in the lab's guests. docs/lab.md shows how.

use v5.36;

use Carp       qw(croak);
use Cwd        qw(abs_path);
use Exporter   qw(import);
use File::Temp qw(tempdir);
use List::Util qw(pairkeys pairvalues uniq);
use Project    qw(root run slurp spew skip_or_fail skip_all_or_fail);
use TAP::Parser;
use Test::More;

our @EXPORT_OK =
  qw(quote require_lab boot relay_tap as_nobody each_kernel has_driver is_test_all long_subtest kernel_folder);

my $UNAVAILABLE = 3;    # the status of tests/lab/build when the host lacks something

# A test gets the guest that it asks for, whatever the caller's environment holds.
my @SETTINGS = qw(LINUX GUEST SOCKETS CORES DIES NODES MEMORY CHANNELS UNMAPPED LATE_SOCKETS HBM
  TRAFFIC LLC_KIB CLOCK SHARE TIMEOUT SIM UNCORE SIM_ARGS CPU_EXTRA APPEND ACCEL KERNEL);

my $USUAL   = '6.12';
my @KERNELS = split q{ }, $ENV{LAB_KERNELS} // (is_test_all() ? '6.12 6.1 5.10 newest' : '6.12 6.1');
my $linux   = $USUAL;    # what boot() uses unless its settings name another

# The words, as a piece of a shell command.
sub quote (@words) {
    return join q{ }, map { q{'} . s/'/'\\''/gr . q{'} } @words;
}

# The shell command, run without root.
sub as_nobody ($command) {
    return 'setpriv --reuid=nobody --regid=nogroup --clear-groups bash -c ' . quote($command);
}

# Builds the lab. Where it cannot run, the rest of the test file is skipped, or fails if CI is set.
sub require_lab (%settings) {
    state %builds;
    my %env   = (LINUX => $settings{LINUX} // $linux, GUEST => $settings{GUEST} // 'x86-64');
    my $build = $builds{"@env{qw(LINUX GUEST)}"} //= run({ env => \%env }, root('tests/lab/build'));
    return if $build->{status} == 0;
    croak "the lab does not build:\n$build->{out}$build->{err}" if $build->{status} != $UNAVAILABLE;
    return skip_all_or_fail((split /\n/, $build->{err})[-1]);
}

# A path in the folder of Linux 6.12 that tests/lab/fetch-kernel describes, such as 'pmu-events/x86'.
sub kernel_folder (@parts) {
    state $fetch = run({ env => { LINUX => $USUAL, GUEST => undef } }, root('tests/lab/fetch-kernel'));
    skip_all_or_fail((split /\n/, $fetch->{err})[-1]) if $fetch->{status} != 0;
    return join q{/}, $fetch->{out} =~ s/\n//r, @parts;
}

# Whether `make test-all` is running, which has time for the long lists.
sub is_test_all () {
    return !!$ENV{TEST_ALL};
}

# Runs the function as a subtest, under `make test-all` only.
sub long_subtest ($name, $tests) {
    return is_test_all() ? subtest $name, $tests : note "make test-all checks $name";
}

# Runs the function as a subtest for each kernel: 6.12 and 6.1, and in `make test-all` 5.10 and newest
# too. It gets that name, which is boot()'s default meanwhile.
sub each_kernel ($tests) {
    require_lab(LINUX => $_) for @KERNELS;
    for my $version (@KERNELS) {
        $linux = $version;
        subtest "Linux $version", $tests, $version;
    }
    $linux = $USUAL;
    return;
}

# Whether the kernel drives the machine. The Arm drivers are built for 6.12 alone.
sub has_driver ($machine, $version) {
    return $version eq '6.12' if slurp(root('tests/lab/machines')) =~ /^\Q$machine\E +\S+ +Arm /m;
    return $version ne '5.10' || $machine !~ /^(?:spr|gnr|srf|adl)/;
}

# boot(MACHINE, {SETTING => VALUE, ...}, NAME => COMMAND, ...) runs the bash commands in order,
# in one guest and from the top of the checkout. Returns {NAME => {stdout, stderr, status}}.
# A step that the guest did not live to finish has status -1, and the console in its stderr.
sub boot ($machine, $settings, @steps) {
    my @names = pairkeys @steps;
    croak 'two steps have the same name' if @names != uniq @names;
    for my $name (keys %{$settings}) {
        croak "the lab has no setting $name" if !grep { $_ eq $name } @SETTINGS, 'OUT';
    }
    require_lab(%{$settings});

    my $out = $settings->{OUT} // tempdir(CLEANUP => 1);
    my $in  = tempdir(CLEANUP => 1);
    my $n   = 0;
    spew("$in/" . $n++, "$_\n") for pairvalues @steps;

    my %env = (
        (map { $_ => undef } @SETTINGS), LINUX => $linux, %{$settings},
        OUT   => abs_path($out),
        SHARE => join(q{:}, $in, $settings->{SHARE} // ()),
    );
    my $run = run({ env => \%env, dir => root() }, 'tests/lab/run', $machine, _script($in, $n));
    my $log = $run->{out} . $run->{err};

    return { map { $names[$_] => _result("$out/step$_", $log) } 0 .. $#names };
}

# Reports the TAP that a step printed as one subtest.
sub relay_tap ($name, $step) {
    local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
    return subtest $name => sub {
        my $parser = TAP::Parser->new({ tap => "$step->{stdout}\n" });
        while (my $line = $parser->next) {
            _relay_line($line, $parser);
        }
        if ($parser->skip_all && $step->{status} == 0 && !$ENV{CI}) {
            plan skip_all => $parser->skip_all;
        }
        my @faults = $parser->parse_errors;
        push @faults, 'no test ran'            if !$parser->tests_run;
        push @faults, "status $step->{status}" if $step->{status} != 0;
        ok(!@faults, 'the program ran to its end') or diag join "\n", @faults, $step->{stderr};
        done_testing();
    };
}

sub _relay_line ($line, $parser) {
    return fail($line->as_string) if $line->is_bailout;
    if (!$line->is_test) {
        return if $line->is_plan;
        return $parser->failed ? diag($line->as_string) : note($line->as_string);
    }
    my $description = $line->description =~ s/^- //r;
    return ok($line->is_ok, $description) if !$line->has_skip;
    return skip_or_fail($line->explanation);
}

sub _script ($folder, $count) {
    my $steps = quote($folder);
    return <<~"END";
        for ((n = 0; n < $count; n++)); do
            bash $steps/\$n >>/out/step\$n.stdout 2>>/out/step\$n.stderr
            echo \$? >/out/step\$n.status
        done
        END
}

sub _result ($prefix, $log) {
    my %result = map { $_ => _take("$prefix.$_") } qw(stdout stderr status);
    if ($result{status} =~ /^(\d+)$/) {
        $result{status} = 0 + $1;
    }
    else {
        $result{status} = -1;
        $result{stderr} .= "The guest did not finish this step.\n$log";
    }
    return \%result;
}

# A file's text, or nothing if it is absent. The file is removed.
sub _take ($path) {
    return q{} if !-e $path;
    my $text = slurp($path);
    unlink $path;
    return $text;
}

1;
