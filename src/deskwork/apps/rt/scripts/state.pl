# Prints RT's tickets, assets, queues, saved searches and envelopes as JSON, without loading RT itself.
use strict;
use warnings;
use DBI;
use Encode 'decode';
use JSON;
use MIME::Base64;
use MIME::QuotedPrint;
use Storable 'thaw';

my ($file, $user) = @ARGV;
my $db = DBI->connect("dbi:SQLite:uri=file:$file?mode=ro", '', '', { RaiseError => 1, sqlite_unicode => 1 });
sub rows { @{ $db->selectall_arrayref(shift, { Slice => {} }, @_) } }
sub column { $db->selectcol_arrayref(shift, undef, @_) }

sub members {
    my ($class, $id, $role) = @_;
    column(
        q{select distinct coalesce(u.Name, inner_group.Name) as name from Groups g
            join GroupMembers m on m.GroupId = g.id
            left join Users u on u.id = m.MemberId
            left join Groups inner_group on inner_group.id = m.MemberId
            where g.Domain = ? and g.Instance = ? and g.Name = ? order by name},
        "RT::$class-Role", $id, $role,
    );
}

sub messages {
    my ($id, $type) = @_;
    my @stored = rows(
        q{select a.Content as text, coalesce(a.ContentEncoding, '') as encoding,
            a.ContentType as type from Transactions t
            join Attachments a on a.TransactionId = t.id
            join Users u on u.id = t.Creator
            where t.ObjectType = 'RT::Ticket' and t.ObjectId = ? and t.Type = ? and u.Name = ?
            and a.ContentType like 'text/%' and a.Filename is null and a.Content != ''
            order by a.id},
        $id, $type, $user,
    );
    [map { as_shown($_) } @stored];
}

sub as_shown {
    my ($message) = @_;
    # On SQLite, RT encodes a message that is not all ASCII.
    my %decoders = ('quoted-printable' => \&decode_qp, base64 => \&decode_base64);
    my $how = $decoders{ $message->{encoding} };
    my $text = $how ? decode('UTF-8', $how->($message->{text})) : $message->{text};
    return $text if $message->{type} ne 'text/html';
    require HTML::FormatText;
    HTML::FormatText->format_string($text, leftmargin => 0, rightmargin => 20_000);
}

# As in "DependsOn ticket/12" and "RefersTo asset/3".
sub links {
    my ($id) = @_;
    column(
        q{select Type || ' ' || replace(replace(Target, 'fsck.com-rt://harbour.example/', ''),
                'asset://harbour.example/', 'asset/') as link
            from Links where LocalBase = ? and Base like 'fsck.com-rt:%' and Type != 'MergedInto'
            order by link},
        $id,
    );
}

my @tickets = rows(
    q{select t.id, t.Subject as subject, q.Name as queue, t.Status as status, u.Name as owner,
            cast(t.Priority as integer) as priority, t.TimeWorked as minutes,
            nullif(t.EffectiveId, t.id) as merged_into
        from Tickets t join Queues q on q.id = t.Queue join Users u on u.id = t.Owner}
);
for my $ticket (@tickets) {
    $ticket->{requestors} = members('Ticket', $ticket->{id}, 'Requestor');
    $ticket->{replies} = messages($ticket->{id}, 'Correspond');
    $ticket->{comments} = messages($ticket->{id}, 'Comment');
    $ticket->{links} = links($ticket->{id});
}

my @assets = rows(
    q{select a.id, a.Name as name, a.Description as description, a.Status as status,
            coalesce(v.Content, '') as memory
        from Assets a left join ObjectCustomFieldValues v
        on v.ObjectType = 'RT::Asset' and v.ObjectId = a.id and not v.Disabled}
);
$_->{held_by} = members('Asset', $_->{id}, 'HeldBy') for @assets;

my @queues = rows(
    q{select Name as name, trim(coalesce(Description, '')) as description from Queues where not Disabled}
);

my @searches = rows(
    q{select coalesce(a.Description, '') as name, a.Content as content,
            coalesce(g.Name, a.ObjectType) as shared_with
        from Attributes a left join Groups g on a.ObjectType = 'RT::Group' and g.id = a.ObjectId
        where a.Name = 'SavedSearch' and a.Creator = (select id from Users where Name = ?)},
    $user,
);
for my $search (@searches) {
    my $saved = thaw(decode_base64(delete $search->{content}));
    $search->{query} = $saved->{Query} // '';
    $search->{kind} = $saved->{SearchType} || 'Ticket';
}

my @envelopes = rows(
    q{select t.id, t.ObjectId as ticket, t.Type as kind, coalesce(a.Subject, '') as subject,
            coalesce(a.Headers, '') as headers
        from Transactions t join Attachments a on a.TransactionId = t.id and coalesce(a.Parent, 0) = 0
        where t.ObjectType = 'RT::Ticket' and t.Type in ('Correspond', 'Comment')
        and t.Creator = (select id from Users where Name = ?) order by t.id},
    $user,
);
$_->{files} = column(
    q{select Filename from Attachments where TransactionId = ? and Filename != '' order by id},
    $_->{id},
) for @envelopes;
$_->{withheld} = column(
    q{select coalesce(lower(Content), '') from Attributes
        where ObjectType = 'RT::Transaction' and ObjectId = ? and Name = 'SquelchMailTo'},
    delete $_->{id},
) for @envelopes;

print encode_json({
    tickets => \@tickets, assets => \@assets, queues => \@queues, searches => \@searches,
    envelopes => \@envelopes,
});
