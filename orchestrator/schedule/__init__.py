"""Entries that have cron, systemd or GitHub Actions start a run."""
