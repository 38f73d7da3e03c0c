-- What a server holds that pg_dump leaves out, as facts about named parts.
select 'ROLE ' || rolname as part, (to_jsonb(r) - 'oid')::text as fact
from pg_authid r

union all select 'ROLE ' || pg_get_userbyid(member),
    (roleid::regrole, admin_option, inherit_option, set_option)::text
from pg_auth_members

union all select 'ROLE ' || pg_get_userbyid(objoid), description
from pg_shdescription where classoid = 'pg_authid'::regclass

union all select 'DATABASE ' || datname, (
    datdba::regrole, coalesce(datacl, acldefault('d', datdba)), datconnlimit, datallowconn,
    datistemplate, dattablespace, shobj_description(oid, 'pg_database')
)::text
from pg_database

union all select 'TABLESPACE ' || spcname,
    (spcowner::regrole, coalesce(spcacl, acldefault('t', spcowner)), spcoptions)::text
from pg_tablespace

union all select 'SETTINGS', (setdatabase, setrole, setconfig)::text from pg_db_role_setting
union all select 'SETTINGS', (sourcefile, name, setting)::text from pg_file_settings
union all select 'SETTINGS', (name, setting)::text
from pg_settings where source = 'configuration file'
union all select 'SETTINGS', (parname, paracl)::text from pg_parameter_acl
union all select 'SETTINGS', rule::text from pg_hba_file_rules rule

-- What CREATE INDEX CONCURRENTLY leaves when it fails.
union all select 'INVALID INDEX ' || indexrelid::regclass, '' from pg_index where not indisvalid

-- A dump files these under the index, where a check that spares a new index would miss them.
union all select 'CLUSTERED ' || indrelid::regclass, '' from pg_index where indisclustered
union all select 'REPLICA IDENTITY ' || indrelid::regclass, '' from pg_index where indisreplident

-- DISABLE TRIGGER ALL turns a table's foreign keys off.
union all select 'FOREIGN KEYS OF ' || tgrelid::regclass, tgenabled::text
from pg_trigger where tgisinternal and tgenabled <> 'O'

-- A superuser can put things into these schemas too.
union all select 'SYSTEM SCHEMAS', md5(string_agg(proname || prosrc, '' order by oid))
from pg_proc where pronamespace::regnamespace::text in ('pg_catalog', 'information_schema')
union all select 'SYSTEM SCHEMAS', md5(string_agg(relname, '' order by oid))
from pg_class where relnamespace::regnamespace::text in ('pg_catalog', 'information_schema')

order by 1, 2
