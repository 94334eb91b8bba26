# Starts PostgreSQL with an empty database in the run's own folder.
set -e
as=
if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root
	chown postgres "$VERIFY_TMP"
	as="setpriv --reuid postgres --regid postgres --clear-groups"
fi
settings=$PWD/db/settings.conf
cd "$VERIFY_TMP"
$as initdb --no-sync -A trust -U postgres -D pg
cat "$settings" >>pg/postgresql.conf
exec $as postgres -D pg -p "$PORT" -k ''
