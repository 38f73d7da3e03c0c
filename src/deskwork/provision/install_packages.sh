#!/bin/sh
# Install the Debian packages that are named, as root. Servers run only inside sandboxes, so a
# service that comes with these packages is not started on this machine, now or at its next boot.
set -eu
export DEBIAN_FRONTEND=noninteractive
policy=/usr/sbin/policy-rc.d
preset=/run/systemd/system-preset/00-deskwork.preset
mark='# Put here by Deskwork while it installs packages.'
known=$(ls /etc/init.d 2>/dev/null || true)

tidy() {
  if grep -qsF "$mark" $policy; then rm $policy; fi
  rm -f $preset
  for service in $(ls /etc/init.d 2>/dev/null | grep -vxF "$known" || true); do
    update-rc.d "$service" disable || true
  done
}
trap tidy EXIT
trap 'exit 1' HUP INT TERM

# A policy that the machine's owner has set stays as it is.
if [ ! -e $policy ]; then
  printf '#!/bin/sh\n%s\nexit 101\n' "$mark" >$policy
  chmod +x $policy
fi
mkdir -p "$(dirname $preset)"
echo 'disable *' >$preset

apt-get -q update || true # One dead source should not stop the others.
apt-get -q install -y -o DPkg::Lock::Timeout=300 --no-install-recommends --no-remove "$@"
