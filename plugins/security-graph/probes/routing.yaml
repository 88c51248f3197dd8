name: routing
description: >-
  Questions for `seizu probe`, each with the route that suits it and, for a planned one, bounds on
  its plan. The questions and labels are model-labelled. A question is `direct` if one or two
  queries answer it, however it is worded. The two routes alternate, so any first N are balanced.
graph: demo
cases:
  - id: cve-owners
    question: For each critical CVE, find the exposed workloads and their owners
    tags: [per-item]
    route: plan
    min_steps: 2
    max_steps: 4

  - id: public-buckets
    question: Which S3 buckets are public?
    tags: [lookup]
    route: direct

  - id: three-audits
    question: >-
      Audit three things separately: IAM users without MFA, databases open to the internet, and
      privileged Kubernetes pods. Then tell me which is the most urgent.
    tags: [parts]
    route: plan
    min_steps: 3
    max_steps: 4
    fans_out: false

  - id: bucket-regions
    question: For each public bucket, show its name and region
    tags: [sounds-complex]
    note: One query with two columns.
    route: direct

  - id: leavers
    question: >-
      Find the people who are deactivated in Okta, then check what access each still has in AWS and
      in GitHub, and say what to revoke first.
    tags: [chain]
    route: plan
    min_steps: 2
    max_steps: 5

  - id: unencrypted-volumes
    question: >-
      The auditor arrives on Monday and has already asked twice, so before I forget again: could you
      pull the EBS volumes that are not encrypted, and include their size?
    tags: [sounds-complex]
    route: direct

  - id: posture
    question: Review our security posture across AWS, Kubernetes, GitHub and Okta.
    tags: [parts, sounds-simple]
    route: plan
    min_steps: 3
    max_steps: 6

  - id: users-per-account
    question: Compare the number of IAM users in each AWS account
    tags: [sounds-complex]
    note: One aggregation.
    route: direct

  - id: blast-radius
    question: >-
      Suppose web-01 is compromised. Work out which roles it can assume, then which data those roles
      reach, and whether any of that data is also exposed some other way.
    tags: [chain]
    route: plan
    min_steps: 2
    max_steps: 5

  - id: ip-owner
    question: Got an alert for 203.0.113.41. Which instance is that?
    tags: [lookup]
    route: direct

  - id: prod-against-staging
    question: >-
      Compare production with staging on network exposure, encryption at rest and IAM hygiene, and
      explain where staging is weaker.
    tags: [parts]
    route: plan
    min_steps: 2
    max_steps: 6

  - id: exposed-with-cve
    question: Which instances are both reachable from the internet and affected by CVE-2024-3094?
    tags: [sounds-complex]
    note: Two conditions of one query.
    route: direct

  - id: exposed-investigation
    question: >-
      Investigate every internet-facing instance on its own: how it is reached, what is wrong with
      it, what it can get to, and how you would fix that one.
    tags: [per-item]
    route: plan
    min_steps: 2
    max_steps: 4
    fans_out: true

  - id: thanks
    question: Thanks, that is all for today.
    tags: [chat]
    route: direct

  - id: incident
    question: Were we exposed to the xz backdoor, how badly, and who has to fix what?
    tags: [chain, sounds-simple]
    route: plan
    min_steps: 2
    max_steps: 5

  - id: several-cves
    question: Do we have any of CVE-2021-44228, CVE-2024-3094, CVE-2023-4863 or CVE-2019-0708?
    tags: [sounds-complex]
    note: One query with IN.
    route: direct

  - id: two-lists
    question: >-
      I need two unrelated write-ups: which AWS roles can be assumed from outside and what they
      allow, and which GitHub repositories have outside collaborators and open critical alerts.
    tags: [parts]
    route: plan
    min_steps: 2
    max_steps: 4

  - id: old-keys
    question: List active access keys older than 90 days, then sort them by age
    tags: [sounds-complex]
    route: direct

  - id: supply-chain
    question: >-
      Trace our vulnerable container images to the pods that run them, check which of those pods
      hold powerful service accounts, and separately check who can push to the source repositories.
    tags: [chain, parts]
    route: plan
    min_steps: 3
    max_steps: 5

  - id: schema
    question: What kinds of nodes does the graph hold?
    tags: [lookup]
    route: direct

  - id: account-reviews
    question: >-
      Take our AWS accounts one by one. For each, work out its own worst risk, whatever kind that
      is, and follow it up until you can name the resources involved.
    tags: [per-item]
    route: plan
    min_steps: 2
    max_steps: 4
    fans_out: true

  - id: explain-imds
    question: Explain what IMDSv2 is and why it matters, step by step
    tags: [chat, sounds-complex]
    route: direct

  - id: ransomware
    question: How ready are we for ransomware? Cover backups, entry points and admin access.
    tags: [parts, sounds-simple]
    route: plan
    min_steps: 3
    max_steps: 5
    fans_out: false

  - id: admin-roles
    question: Which roles have AdministratorAccess, and which account is each one in?
    tags: [sounds-complex]
    route: direct
