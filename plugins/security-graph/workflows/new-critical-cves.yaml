name: New critical CVEs
description: >-
  Finds the open critical Dependabot alerts. For each repository with one that is new, the agent
  writes the next version of its CVE findings report. A run with nothing new costs nothing.
enabled: false
schedule: {type: hourly, interval_hours: 6}
budget_usd: 5
stages:
  - activities:
      - type: query
        output: critical
        parameters:
          max_rows: 1000
          cypher: |
            MATCH (a:GitHubDependabotAlert)-[:FOUND_IN]->(r:GitHubRepository)
            WHERE a.state = 'open' AND toLower(a.severity) = 'critical'
            RETURN r.fullname AS repo, a.id AS alert, a.cve_id AS cve,
                   a.dependency_package_name AS package, a.first_patched_version AS fixed_in
            ORDER BY a.firstseen DESC, repo, alert
  - activities:
      - type: cve_repo_report
        input: critical
        output: reports
        parameters:
          once_per: [alert]
          max_repos: 10
  - activities:
      - type: log
        input: reports
