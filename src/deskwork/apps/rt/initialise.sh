mkdir -p .rt/mason .rt/sessions
setup=/usr/sbin/rt-setup-database-5
$setup --action init --skip-create --dba-password ''
$setup --action insert --datafile /etc/request-tracker5/company.json --dba-password ''

# No mail is sent, so none need be written. The company has queues of its own.
sqlite3 .rt/rt.sqlite <<'SQL'
update Scrips set Disabled = 1 where Description like '%Notify%' or Description like '%Autoreply%';
update Queues set Disabled = 1 where Name = 'General';
SQL

# Compile every page now, and not on its first visit in each episode.
perl -I/usr/share/request-tracker5/lib - <<'PERL'
use File::Find;
use RT -init;
require RT::Interface::Web::Handler;
require HTML::Mason::PSGIHandler::Streamy;
my $pages = RT::Interface::Web::Handler::NewHandler('HTML::Mason::PSGIHandler::Streamy')->interp;
my $root = $RT::MasonComponentRoot;
# A few files there are not pages that compile.
find({ no_chdir => 1, wanted => sub { -f && eval { $pages->load(substr $_, length $root) } } }, $root);
PERL
