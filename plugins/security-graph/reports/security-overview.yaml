name: Security overview

inputs:
  - input_id: account
    label: AWS account
    type: autocomplete
    cypher: |
      MATCH (a:AWSAccount)
      WHERE a.inscope = true
      RETURN coalesce(a.name, a.id) AS value
      ORDER BY value

rows:
  - panels:
      - type: markdown
        markdown: |
          What the internet can reach in AWS, where that leads, and what to fix first.
          The account filter is **{% $account %}**.

  - name: Open to the internet
    panels:
      - type: count
        caption: Exposed instances
        params: &account [{name: account, input_id: account}]
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(i:EC2Instance)
          WHERE i.exposed_internet = true
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(DISTINCT i) AS total
      - type: count
        caption: With a critical CVE
        params: *account
        thresholds: [{value: 1, color: red}]
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(i:EC2Instance)<-[:AFFECTS]-(f:AWSInspectorFinding)
          WHERE i.exposed_internet = true AND f.status = 'ACTIVE' AND f.severity = 'CRITICAL'
            AND f.vulnerabilityid IS NOT NULL
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(DISTINCT i) AS total
      - type: count
        caption: Public buckets
        params: *account
        thresholds: [{value: 1, color: red}]
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(b:S3Bucket)
          WHERE b.anonymous_access = true
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(DISTINCT b) AS total
      - type: count
        caption: Public databases
        params: *account
        thresholds: [{value: 1, color: orange}]
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(d:RDSInstance)
          WHERE d.publicly_accessible = true
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(DISTINCT d) AS total
      - type: table
        caption: Exposed instances to patch, worst first
        params: *account
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(i:EC2Instance)<-[:AFFECTS]-(f:AWSInspectorFinding)
          WHERE i.exposed_internet = true AND f.status = 'ACTIVE' AND f.vulnerabilityid IS NOT NULL
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          WITH a, i, f
          ORDER BY f.vulnerabilityid
          WITH a, i, max(f.cvssscore) AS cvss, collect(DISTINCT f.vulnerabilityid) AS cves
          OPTIONAL MATCH (i)-[:TAGGED]->(tag:AWSTag {key: 'Name'})
          RETURN tag.value AS name, i.id AS instance, coalesce(a.name, a.id) AS account, cvss, cves
          ORDER BY coalesce(cvss, 0) DESC, name, instance
      - type: table
        caption: Buckets that allow anonymous access
        params: *account
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(b:S3Bucket)
          WHERE b.anonymous_access = true
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN b.name AS bucket, coalesce(a.name, a.id) AS account, b.anonymous_actions AS actions
          ORDER BY bucket

  - name: Attack paths
    panels:
      - type: graph
        caption: From exposed instances with a critical or high CVE to S3 data and admin roles
        params: *account
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(i:EC2Instance)<-[:AFFECTS]-(f:AWSInspectorFinding)
          WHERE i.exposed_internet = true AND f.status = 'ACTIVE'
            AND f.vulnerabilityid IS NOT NULL AND f.severity IN ['CRITICAL', 'HIGH']
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          WITH DISTINCT i
          MATCH roles = (i)-[:INSTANCE_PROFILE]->(:AWSInstanceProfile)-[:ASSOCIATED_WITH]->(:AWSRole)
                        -[:STS_ASSUMEROLE_ALLOW*0..3]->(r:AWSRole)
          OPTIONAL MATCH (r)-[:POLICY]->(:AWSPolicy)-[:STATEMENT]->(s:AWSPolicyStatement)
          WHERE s.effect = 'Allow' AND '*' IN s.resource AND ('*' IN s.action OR '*:*' IN s.action)
          WITH i, roles, r, count(s) > 0 AS is_admin
          OPTIONAL MATCH data = (r)-[:CAN_READ]->(b:S3Bucket)
          WITH i, roles, r, is_admin, data, b
          ORDER BY b.name
          WITH i, roles, r, is_admin, collect(data) AS reads
          WHERE is_admin OR size(reads) > 0
          // An admin can read every bucket of its account, which would crowd out the rest.
          RETURN roles, CASE WHEN is_admin THEN [] ELSE reads END AS data
          ORDER BY i.id, r.name

  - name: Vulnerabilities
    panels:
      - type: bar
        caption: Instances by active CVE
        params: *account
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(i:EC2Instance)<-[:AFFECTS]-(f:AWSInspectorFinding)
          WHERE f.status = 'ACTIVE' AND f.vulnerabilityid IS NOT NULL
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN f.vulnerabilityid AS cve, count(DISTINCT i) AS instances
          ORDER BY instances DESC, cve
      - type: pie
        caption: Active findings by severity
        params: *account
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(f:AWSInspectorFinding)
          WHERE f.status = 'ACTIVE'
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          WITH f.severity AS severity, count(f) AS findings, max(f.cvssscore) AS worst
          RETURN {id: severity, value: findings} AS details
          ORDER BY coalesce(worst, 0) DESC, severity

  - name: Hardening and freshness
    panels:
      - type: progress
        caption: IMDSv1 turned off
        w: 4
        params: *account
        thresholds: &coverage
          - {value: 0, color: red}
          - {value: 80, color: orange}
          - {value: 100, color: green}
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(i:EC2Instance)
          WHERE ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(CASE WHEN i.metadatahttptokens = 'required'
                              OR i.metadatahttpendpoint = 'disabled' THEN i END) AS numerator,
                 count(i) AS denominator
      - type: progress
        caption: Encrypted buckets
        w: 4
        params: *account
        thresholds: *coverage
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(b:S3Bucket)
          WHERE ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(CASE WHEN b.default_encryption = true THEN b END) AS numerator,
                 count(b) AS denominator
      - type: progress
        caption: Encrypted databases
        w: 4
        params: *account
        thresholds: *coverage
        cypher: |
          MATCH (a:AWSAccount)-[:RESOURCE]->(d:RDSInstance)
          WHERE ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN count(CASE WHEN d.storage_encrypted = true THEN d END) AS numerator,
                 count(d) AS denominator
      - type: vertical-table
        caption: The account synced longest ago
        params: *account
        cypher: |
          MATCH (a:AWSAccount)
          WHERE a.inscope = true
            AND ($account IS NULL OR coalesce(a.name, a.id) = $account)
          RETURN a.name AS account, a.id AS id,
                 CASE WHEN a.lastupdated > 1000000000
                      THEN (timestamp() / 1000 - a.lastupdated) / 86400 END AS days_since_sync
          ORDER BY a.lastupdated, id
          LIMIT 1
      - type: markdown
        caption: Reading this report
        w: 6
        markdown: |
          - A setting that was not recorded counts as not hardened.
          - An instance that Amazon Inspector does not scan shows no CVE.
          - Paths follow up to four roles, and leave out an admin's buckets.
