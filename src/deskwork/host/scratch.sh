# Remove the folder $1 once its owner writes "closed", or dies and so ends the input.
# An earlier line may name a process group that is using the folder.
sweep() {
  group=
  while [ "$group" != closed ] && read -r line; do group=$line; done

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
}

# As nobody's child, since a Ray worker kills its children as it goes.
exec 3<&0
sweep "$1" <&3 &
