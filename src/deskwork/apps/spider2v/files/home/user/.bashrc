PS1='${CONDA_DEFAULT_ENV:+($CONDA_DEFAULT_ENV) }\[\e[1;32m\]\u@\h\[\e[0m\]:\[\e[1;34m\]\w\[\e[0m\]\$ '
# Typed text is entered exactly: "!" is no history reference.
set +H
source ~/anaconda3/etc/profile.d/conda.sh
