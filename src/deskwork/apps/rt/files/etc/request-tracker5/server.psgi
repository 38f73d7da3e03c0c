use strict;
use warnings;

my $rt = require '/usr/share/request-tracker5/libexec/rt-server';
my $signed_in = sub { $rt->({ %{ $_[0] }, REMOTE_USER => 'sam' }) };

# Records are loaded here, since a program of its own would have to load RT a second time.
my $records = "$RT::VarPath/records.json";
if (-e $records) {
    require '/etc/request-tracker5/records.pl';
    RT::ConnectToDatabase();
    load_records(do { local (@ARGV, $/) = $records; JSON::decode_json(<>) });
    unlink $records;
}

# A connection must not be shared with the workers.
if ($RT::Handle) {
    $RT::Handle->dbh->disconnect;
    $RT::Handle->dbh(undef);
    undef $RT::Handle;
}

$signed_in;
