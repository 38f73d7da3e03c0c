# Prints the ids that a query finds, in a copy of the database with further or altered tickets.
use strict;
use warnings;
use File::Copy;
use File::Temp;
use JSON;
use lib '/usr/share/request-tracker5/lib';
use RT;

my $given = decode_json(do { local $/; <STDIN> });
RT::LoadConfig();
my $copy = File::Temp->new;
copy(RT->Config->Get('DatabaseName'), "$copy") or die "the database cannot be copied: $!\n";
RT->Config->Set(DatabaseName => "$copy");
RT::Init();
require '/etc/request-tracker5/records.pl';
# An owner whom RT does not know has joined since.
for my $name (map { $_->{owner} } @{ $given->{tickets} }) {
    my $owner = RT::User->new(RT->SystemUser);
    $owner->Load($name);
    next if $owner->id;
    must($owner->Create(Name => $name, Privileged => 1));
    must($owner->PrincipalObj->GrantRight(Right => 'OwnTicket', Object => RT->System));
}
load_records($given);
for my $altered (@{ $given->{altered} }) {
    my ($ticket, $queue) = (RT::Ticket->new(RT->SystemUser), RT::Queue->new(RT->SystemUser));
    $ticket->Load($altered->{id});
    $queue->Load($altered->{queue});
    $ticket->SetOwner($altered->{owner}, 'Force');
    $ticket->__Set(Field => 'Queue', Value => $queue->id);
    $ticket->__Set(Field => ucfirst($_), Value => $altered->{$_}) for qw(status priority);
}
for my $id (@{ $given->{planned} }) {
    my $ticket = RT::Ticket->new(RT->SystemUser);
    $ticket->Load($id);
    must($ticket->AddWatcher(Type => $_, User => $given->{user}, Silent => 1)) for qw(Cc AdminCc);
    $RT::Handle->dbh->do(
        q{update Tickets set Starts = Created, Told = Created, Due = datetime(Created, '+7 days'),
            TimeEstimated = 90, TimeLeft = 60, InitialPriority = 50, FinalPriority = 100
            where id = ?},
        undef, $id,
    );
}

my $user = RT::CurrentUser->new($given->{user});
my $found = RT::Tickets->new($user);
my ($understood) = $found->FromSQL($given->{query});
print encode_json([ $understood ? map { 0 + $_->id } @{ $found->ItemsArrayRef } : () ]);
