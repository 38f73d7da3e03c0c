telemetry:
  enabled: false
nux:
  enabled: false
# Runs start at once, with no daemon to take them from a queue.
run_coordinator:
  module: dagster.core.run_coordinator
  class: DefaultRunCoordinator
