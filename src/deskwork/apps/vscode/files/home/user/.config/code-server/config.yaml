auth: none
disable-telemetry: true
disable-update-check: true
disable-workspace-trust: true
disable-getting-started-override: true
disable-proxy: true
