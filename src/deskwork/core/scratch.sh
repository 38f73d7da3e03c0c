# Remove the folder $1 once standard input ends, which it does when its owner closes it or dies.
# The last line of input is "closed", or else the process group that is still using the folder.
while read -r line; do group=$line; done

if [ "${group:-closed}" != closed ]; then
  # A browser quits by itself once its owner has gone, and saves its cookies as it does.
  tenths=0
  while [ $((tenths += 1)) -le 50 ] && kill -s 0 -- "-$group"; do sleep 0.1; done
  kill -s KILL -- "-$group"
fi

# Chromium keeps a socket outside its profile, and leaves it there if it is killed.
if socket=$(readlink "$1/profile/SingletonSocket"); then
  rm -f "$socket" "${socket%/*}/SingletonCookie"
  rmdir "${socket%/*}"
fi
rm -rf "$1"
