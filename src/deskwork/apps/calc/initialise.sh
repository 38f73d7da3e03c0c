# Calc spends its first start making a profile, and then starts again.
soffice --headless --terminate_after_init
