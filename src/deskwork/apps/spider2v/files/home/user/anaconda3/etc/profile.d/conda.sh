# A stand-in for conda: each environment is a link, in ~/anaconda3/envs, to a virtual environment.
conda() {
  case "$1 $2" in
    activate\ *)
      local name=${2:-base} prefix=
      case $name in
        base | metabase | snowflake | superset) ;; # These hold no packages.
        *) prefix=$(readlink -e ~/anaconda3/envs/"$name") ||
          { standin cannot conda "there is no environment $name"; return; } ;;
      esac
      conda deactivate
      export CONDA_DEFAULT_ENV=$name CONDA_PREFIX=$prefix PATH=${prefix:+$prefix/bin:}$PATH
      ;;
    deactivate\ *)
      if [ -n "$CONDA_PREFIX" ]; then PATH=${PATH//"$CONDA_PREFIX/bin:"/}; fi
      unset CONDA_DEFAULT_ENV CONDA_PREFIX
      ;;
    "env list" | "info -e" | "info --envs") echo base; ls -1 ~/anaconda3/envs 2>/dev/null || true ;;
    "list ") python -m pip list ;;
    *) standin cannot conda "$* needs a package index, and this desktop has no network" ;;
  esac
}
