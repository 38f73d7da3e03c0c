# Creates tickets, their queues and assets through RT's own classes, and then backdates their history.
use strict;
use warnings;
use MIME::Entity;

sub load_records {
    my ($records) = @_;
    # What is loaded is past history, which should set nothing off.
    no warnings 'redefine';
    local *RT::Scrips::Prepare = sub { };
    local *RT::Scrips::Commit = sub { };
    add_asset($_) for @{ $records->{assets} };
    add_ticket($_) for @{ $records->{tickets} };
    DBIx::SearchBuilder::Record::Cachable->FlushCache;
}

sub add_asset {
    my ($given) = @_;
    my $asset = RT::Asset->new(RT->SystemUser);
    must($asset->Create(
        id => $given->{id},
        Catalog => 'General assets',
        Name => $given->{name},
        Description => $given->{description},
        HeldBy => $given->{held_by},
        'CustomField-Memory' => $given->{memory} || undef,
    ));
    # Not every status is one that an asset can start in.
    my $bought = '2024-11-04 09:00:00';
    $RT::Handle->dbh->do(
        'update Assets set Status = ?, Created = ?, LastUpdated = ? where id = ?',
        undef, $given->{status}, $bought, $bought, $asset->id,
    );
    backdate('root', $bought);
}

sub add_ticket {
    my ($given) = @_;
    my $queue = RT::Queue->new(RT->SystemUser);
    $queue->Load($given->{queue});
    must($queue->Create(Name => $given->{queue})) unless $queue->id;
    my $ticket = RT::Ticket->new(RT->SystemUser);
    my $author = $given->{requestors}[0];
    my $created = "$given->{created} 09:00:00";
    must($ticket->Create(
        id => $given->{id},
        Queue => $given->{queue},
        Subject => $given->{subject},
        Requestor => $given->{requestors},
        Owner => $given->{owner},
        Priority => $given->{priority},
        Created => $created,
        LastUpdated => $created,
        MIMEObj => message($given->{body}),
        LazyRoleGroups => 1,
    ));
    backdate($author, $created);
    for my $note (@{ $given->{history} }) {
        my ($writer, $text) = @$note;
        must($ticket->Comment(MIMEObj => message($text)));
        backdate($writer, "$given->{created} 14:30:00");
    }
    if ($given->{minutes}) {
        must($ticket->SetTimeWorked($given->{minutes}));
        backdate($given->{owner}, "$given->{created} 15:00:00");
    }
    for my $link (@{ $given->{links} }) {
        my ($type, $target) = $link =~ m{^(\w+) ticket/(\d+)$} or die "'$link' is no link to a ticket\n";
        must($ticket->AddLink(Type => $type, Target => $target));
        backdate($given->{owner}, "$given->{created} 15:30:00");
    }
    if ($given->{merged_into}) {
        must($ticket->MergeInto($given->{merged_into}));
        backdate($given->{owner}, "$given->{created} 15:30:00");
    }
    my $status = $given->{status};
    $RT::Handle->dbh->do(
        'update Tickets set Status = ?, Creator = ?, LastUpdatedBy = ?, LastUpdated = ?,
            Started = ?, Resolved = ? where id = ?',
        undef, $status, (user_id($author)) x 2, $created,
        $status eq 'new' ? undef : $created,
        $status =~ /resolved|rejected/ ? "$given->{created} 16:00:00" : undef,
        $given->{id},
    );
}

# Gives what the system user has just done to a person and a time.
sub backdate {
    my ($name, $time) = @_;
    $RT::Handle->dbh->do(
        q{update Transactions set Creator = ?, Created = ?
            where ObjectType in ('RT::Ticket', 'RT::Asset') and Creator = ?},
        undef, user_id($name), $time, RT->SystemUser->id,
    );
}

sub user_id {
    my $user = RT::User->new(RT->SystemUser);
    $user->Load($_[0]);
    return $user->id || die "RT has no user $_[0]\n";
}

sub message {
    MIME::Entity->build(Type => 'text/plain', Charset => 'UTF-8', Data => Encode::encode_utf8($_[0]));
}

sub must {
    die "RT refused: @{[ grep { defined && !ref } @_[1 .. $#_] ]}\n" unless $_[0];
}

1;
