"""Spider2-V's metrics, quirks included. This package is copied into the sandbox that runs it.

A metric is a function of the gold and the options. It reads the gold and returns a `Check`, a
function of the result. So an error in the first is the task's, and one in the second the agent's.
"""

# Printed between the two, which tells whose file it was if the process is killed.
GOLD_IS_READ = "The gold is read."
