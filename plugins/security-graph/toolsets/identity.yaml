toolset_id: identity
name: Okta and identity
description: MFA, administrators and dormant users in Okta, and people matched across Okta, GitHub and AWS.
tools:
  - tool_id: okta_users_without_mfa
    name: Okta users without MFA
    description: Okta users who can sign in and have no active factor. An unfinished enrolment is no factor.
    examples:
      - Which Okta users do not have MFA?
      - List active Okta accounts without multi-factor authentication
      - Who has not enrolled in MFA in Okta?
      - Which employees have no MFA enabled?
    keywords: [2FA, two-factor, missing]
    cypher: |
      WITH EXISTS { (:OktaUser)-[:FACTOR]->(:OktaUserFactor) } AS has_factors,
           EXISTS { (:OktaUser)-[:HAS_ROLE]->(:OktaUserRole) } AS has_roles
      MATCH (u:OktaUser)
      WHERE NOT coalesce(u.status, '') IN ['DEPROVISIONED', 'SUSPENDED', 'STAGED']
        AND NOT EXISTS { MATCH (u)-[:FACTOR]->(f:OktaUserFactor) WHERE f.status = 'ACTIVE' }
      RETURN u.email AS user, u.department AS department,
             CASE WHEN EXISTS { (u)-[:MEMBER_OF*0..1]->()-[:HAS_ROLE]->(:OktaUserRole|OktaGroupRole) }
                  THEN true WHEN has_roles THEN false END AS is_admin,
             CASE WHEN has_factors AND u.status IS NOT NULL
                       AND NOT EXISTS { MATCH (u)-[:FACTOR]->(f:OktaUserFactor) WHERE f.status IS NULL }
                  THEN 'certain' ELSE 'unknown' END AS certainty
      ORDER BY user
    examines:
      noun: Okta user
      label: OktaUser
      lacks: recorded status or factors
      needs: [okta]

  - tool_id: okta_users_with_weak_mfa
    name: Okta users with only weak MFA
    description: Okta users who can sign in and whose only active factors are SMS, voice, email or a question.
    examples:
      - Which Okta users have only weak MFA?
      - Who relies on weak MFA factors?
      - Which employees use only SMS, voice or email for MFA?
      - List Okta accounts with weak second factors
    cypher: |
      MATCH (u:OktaUser)-[:FACTOR]->(f:OktaUserFactor)
      WHERE coalesce(f.status, 'ACTIVE') = 'ACTIVE'
        AND NOT coalesce(u.status, '') IN ['DEPROVISIONED', 'SUSPENDED', 'STAGED']
      WITH u, f
      ORDER BY f.factor_type
      WITH u, collect(DISTINCT coalesce(f.factor_type, 'unknown')) AS factors,
           count(f.status) = count(f) AS has_statuses
      WHERE all(x IN factors WHERE x IN ['sms', 'call', 'email', 'question', 'unknown'])
      RETURN u.email AS user, u.department AS department, factors,
             CASE WHEN has_statuses AND u.status IS NOT NULL AND none(x IN factors WHERE x = 'unknown')
                  THEN 'certain' ELSE 'unknown' END AS certainty
      ORDER BY user
    examines:
      noun: Okta user
      label: OktaUser
      lacks: recorded status or type of factor
      needs: [okta, okta_factors]
      gaps:
        - {label: OktaUserFactor, noun: factor, lacks: status}
        - label: OktaUserFactor
          noun: factor
          lacks: recorded user
          when: NOT EXISTS { (n)<-[:FACTOR]-(:OktaUser) }

  - tool_id: okta_administrators
    name: Okta administrators
    description: >-
      Okta users who hold an administrator role, themselves or through a group, with their number of
      active factors.
    examples:
      - Who are the Okta admins?
      - List Okta administrators
      - Which users have an admin role in Okta?
      - Who has admin privileges in Okta?
    cypher: |
      WITH EXISTS { (:OktaUser)-[:FACTOR]->(:OktaUserFactor) } AS has_factors
      MATCH (u:OktaUser)-[:MEMBER_OF*0..1]->()-[:HAS_ROLE]->(r:OktaUserRole|OktaGroupRole)
      WITH DISTINCT has_factors, u, r.role_type AS role
      OPTIONAL MATCH (u)-[:FACTOR]->(f:OktaUserFactor)
      WITH has_factors, u, role, count(f) = count(f.status) AS has_statuses,
           count(CASE WHEN f.status = 'ACTIVE' THEN 1 END) AS active
      RETURN u.email AS user, role, u.status AS status,
             CASE WHEN has_factors AND has_statuses THEN active END AS active_factors
      ORDER BY user, role
    examines:
      noun: Okta user
      label: OktaUser
      needs: [okta, okta_roles]
      key: [user]
      gaps:
        - label: OktaUserRole
          noun: admin role
          lacks: recorded holder
          when: NOT EXISTS { (n)<-[:HAS_ROLE]-() }

  - tool_id: dormant_okta_users
    name: Dormant Okta users
    description: >-
      Okta users who can sign in and last did so more than a number of days ago, 90 by default.
      Someone who never signed in counts from the account's creation.
    examples:
      - Which Okta users have not logged in for {days} days?
      - List dormant Okta accounts
      - Who has not signed in to Okta in the last {days} days?
      - Which employees have been inactive for more than {days} days?
    keywords: [idle, login]
    cypher: |
      // Someone who never signed in has no last_login. If nobody has one, it was not recorded.
      WITH EXISTS { MATCH (o:OktaUser) WHERE o.last_login IS NOT NULL } AS has_logins
      MATCH (u:OktaUser)
      WHERE NOT coalesce(u.status, '') IN ['DEPROVISIONED', 'SUSPENDED', 'STAGED']
      WITH u, CASE WHEN u.last_login IS NOT NULL THEN left(toString(u.last_login), 10)
                   WHEN has_logins THEN 'never' ELSE 'unknown' END AS last_login,
           left(toString(coalesce(u.last_login, u.created)), 10) AS since
      WITH u, last_login,
           CASE WHEN size(since) = 10 THEN duration.inDays(date(since), date()).days END AS at_most
      WHERE at_most IS NULL OR at_most > $days
      WITH u, last_login, CASE WHEN last_login <> 'unknown' THEN at_most END AS idle_days
      RETURN u.email AS user, u.department AS department, last_login, idle_days,
             CASE WHEN idle_days IS NULL OR u.status IS NULL THEN 'unknown' ELSE 'certain' END
               AS certainty
      ORDER BY certainty, coalesce(idle_days, 0) DESC, user
    examines:
      noun: Okta user
      label: OktaUser
      lacks: recorded status or time of sign-in
      needs: [okta]
    parameters:
      - name: days
        type: integer
        description: The idle time in days that a user must exceed.
        required: false
        default: 90
        reads: days
        example: 90

  - tool_id: leavers_with_access
    name: Leavers who still have access
    description: >-
      People deactivated or suspended in Okta who are still members of a GitHub organization, or
      have an IAM user with an active key or a used password. GitHub is matched by email, IAM by a
      user name equal to the email or its local part.
    examples:
      - Which deactivated Okta users still have access to GitHub or AWS?
      - Do any former employees still have access?
      - Which leavers still have active accounts?
      - Who left the company but still has access?
      - Find offboarded users with live access
    keywords: [deprovisioned, terminated, departed, ex-employees, offboarding gaps]
    cypher: |
      MATCH (o:OktaUser)
      WHERE o.status IN ['DEPROVISIONED', 'SUSPENDED']
      WITH o, toLower(o.email) AS email
      CALL (email) {
        MATCH (g:GitHubUser)-[:MEMBER_OF]->(:GitHubOrganization)
        WHERE toLower(g.email) = email
           OR any(x IN coalesce(g.organization_verified_domain_emails, []) WHERE toLower(x) = email)
        RETURN 'GitHub' AS system, g.username AS login
        UNION
        MATCH (u:AWSUser)
        WHERE toLower(u.name) IN [email, split(email, '@')[0]]
          AND (size(toString(u.passwordlastused)) >= 10
               OR EXISTS { MATCH (u)<-[:OWNED_BY]-(k:AWSAccountAccessKey)
                           WHERE k.status = 'Active' })
        RETURN 'AWS' AS system, u.arn AS login
      }
      RETURN email AS person, o.status AS okta_status, system, login
      ORDER BY person, system, login
    examines:
      noun: Okta user
      label: OktaUser
      needs: [okta, github, credentials]
      key: [person]
      gaps:
        - lacks: status
        - lacks: email
        - {label: AWSUser, noun: IAM user, lacks: name}
        - {label: AWSUser, noun: IAM user, lacks: passwordlastused}
        - {label: AWSAccountAccessKey, noun: access key, lacks: status}
        - label: AWSAccountAccessKey
          noun: access key
          lacks: recorded owner
          when: NOT EXISTS { (n)-[:OWNED_BY]->(:AWSUser) }
        - label: GitHubOrganization
          noun: GitHub organization
          lacks: member with a recorded email
          when: >-
            NOT EXISTS { MATCH (n)<-[:MEMBER_OF]-(g:GitHubUser) WHERE g.email <> ''
            OR size(g.organization_verified_domain_emails) > 0 }

  - tool_id: github_members_not_in_okta
    name: GitHub members who are not in Okta
    description: GitHub organization members none of whose known emails belongs to an Okta user.
    examples:
      - Which GitHub users are not in Okta?
      - List GitHub members without an Okta account
      - Which GitHub accounts have no matching Okta identity?
      - Which GitHub members cannot be matched to an employee?
    cypher: |
      // Grouping both sides by email avoids comparing every member with every Okta user.
      CALL () {
        MATCH (g:GitHubUser)-[:MEMBER_OF]->(:GitHubOrganization)
        UNWIND [coalesce(g.email, '')] + coalesce(g.organization_verified_domain_emails, []) AS email
        RETURN toLower(email) AS email, g.username AS user, g.email AS shown, 0 AS in_okta
        UNION ALL
        MATCH (o:OktaUser)
        RETURN toLower(o.email) AS email, null AS user, null AS shown, 1 AS in_okta
      }
      WITH email, max(in_okta) AS in_okta, collect([user, shown]) AS users
      UNWIND users AS pair
      WITH pair[0] AS user, pair[1] AS email, max(in_okta) AS in_okta
      WHERE user IS NOT NULL AND in_okta = 0
      WITH collect([user, email]) AS unmatched
      WITH unmatched,
           EXISTS { MATCH (o:OktaUser) WHERE o.email IS NOT NULL }
           AND EXISTS { MATCH (g:GitHubUser) WHERE g.email <> '' } AS has_emails
      UNWIND unmatched AS pair
      RETURN pair[0] AS user, pair[1] AS email,
             CASE WHEN has_emails THEN 'certain' ELSE 'unknown' END AS certainty
      ORDER BY user
    examines:
      noun: GitHub member
      label: GitHubUser
      lacks: emails to compare
      needs: [github, okta]
      where: EXISTS { (n)-[:MEMBER_OF]->(:GitHubOrganization) }
      gaps:
        - lacks: username
        - label: GitHubOrganization
          noun: organization
          lacks: recorded member
          when: NOT EXISTS { (n)<-[:MEMBER_OF]-(:GitHubUser) }

  - tool_id: person_access
    name: One person's access
    description: >-
      What one email address holds: Okta groups, applications and admin roles, AWS roles granted
      through Okta, GitHub organizations and teams, and IAM users named after it.
    examples:
      - What does {email} have access to?
      - Show the accounts and groups of {email}
      - What can {email} access?
      - Review the access of user {email}
    cypher: |
      WITH toLower($email) AS email
      CALL (email) {
        MATCH (o:OktaUser)
        WHERE toLower(o.email) = email
        RETURN 'Okta user' AS kind, o.email + ' (' + coalesce(o.status, 'unknown') + ')' AS name
        UNION
        MATCH (o:OktaUser)-[:MEMBER_OF]->(g:OktaGroup)
        WHERE toLower(o.email) = email
        RETURN 'Okta group' AS kind, g.name AS name
        UNION
        MATCH (o:OktaUser)-[:HAS_ROLE]->(r:OktaUserRole)
        WHERE toLower(o.email) = email
        RETURN 'Okta admin role' AS kind, r.role_type AS name
        UNION
        MATCH (o:OktaUser)
        WHERE toLower(o.email) = email
        MATCH (o)-[:MEMBER_OF*0..1]->()-[:APPLICATION]->(app:OktaApplication)
        RETURN 'Okta application' AS kind, app.label AS name
        UNION
        MATCH (o:OktaUser)-[:MEMBER_OF]->(:OktaGroup)-[:ALLOWED_BY]->(r:AWSRole)
        WHERE toLower(o.email) = email
        RETURN 'AWS role' AS kind, r.arn AS name
        UNION
        MATCH (u:AWSUser)
        WHERE toLower(u.name) IN [email, split(email, '@')[0]]
        RETURN 'AWS user' AS kind, u.arn AS name
        UNION
        MATCH (g:GitHubUser)-[standing:MEMBER_OF|ADMIN_OF]->(org:GitHubOrganization)
        WHERE toLower(g.email) = email
           OR any(x IN coalesce(g.organization_verified_domain_emails, []) WHERE toLower(x) = email)
        RETURN CASE type(standing) WHEN 'ADMIN_OF' THEN 'GitHub owner' ELSE 'GitHub member' END AS kind,
               g.username + ' in ' + org.username AS name
        UNION
        MATCH (g:GitHubUser)-->(t:GitHubTeam)
        WHERE toLower(g.email) = email
           OR any(x IN coalesce(g.organization_verified_domain_emails, []) WHERE toLower(x) = email)
        RETURN 'GitHub team' AS kind, t.name AS name
      }
      RETURN kind, name
      ORDER BY kind, name
    examines:
      noun: Okta user
      label: OktaUser
      needs: [okta, github, iam]
      where: n.email IS NULL OR toLower(n.email) = toLower($email)
      key: null
      gaps:
        - lacks: email
        - label: GitHubOrganization
          noun: GitHub organization
          lacks: member with a recorded email
          when: >-
            NOT EXISTS { MATCH (n)<-[:MEMBER_OF]-(g:GitHubUser) WHERE g.email <> ''
            OR size(g.organization_verified_domain_emails) > 0 }
        - label: GitHubOrganization
          noun: GitHub organization
          lacks: recorded owner
          when: NOT EXISTS { (n)<-[:ADMIN_OF]-(:GitHubUser) }
        - {label: AWSUser, noun: IAM user, lacks: name}
    parameters:
      - name: email
        type: string
        description: The person's email address.
        reads: email
        example: dana.whitfield@larkspur.example

  - tool_id: person_accounts
    name: Accounts at every provider
    description: >-
      One person's accounts at every provider in the graph, such as Slack, Google Workspace or Duo.
      With no email, those of everyone who is deactivated at some provider. A match by user name is
      only a lead.
    examples:
      - At which providers does {email} have an account?
      - Which SaaS accounts does {email} have?
      - Which SaaS accounts do deactivated people have?
    cypher: |
      // UserAccount and _ont_* are Cartography's names across providers. Older graphs lack them.
      OPTIONAL MATCH (gone:UserAccount|OktaUser)
      WHERE $email IS NULL AND (gone._ont_active = false OR gone._ont_inactive = true
                                OR gone.status IN ['DEPROVISIONED', 'SUSPENDED'])
      WITH collect(DISTINCT toLower(coalesce(gone._ont_email, gone.email))) AS leavers
      WITH CASE WHEN $email IS NULL THEN leavers ELSE [toLower($email)] END AS people
      MATCH (u:UserAccount|OktaUser|GitHubUser|AWSUser)
      OPTIONAL MATCH (owner:User)-[:HAS_ACCOUNT]->(u)
      WITH people, u, collect(toLower(owner.email)) AS owners
      WITH people, u, owners, coalesce(u._ont_username, u.username, u.name) AS login,
           [x IN [coalesce(u._ont_email, u.email, '')]
                 + coalesce(u.organization_verified_domain_emails, []) | toLower(x)] AS emails
      UNWIND [p IN people WHERE p IN emails OR p IN owners
                             OR toLower(login) IN [p, split(p, '@')[0]]] AS person
      RETURN person,
             [x IN labels(u) WHERE x <> 'UserAccount' AND NOT x ENDS WITH 'Principal'][0] AS kind,
             coalesce(u.arn, u._ont_username, u.username, u._ont_email, u.email, u.id) AS account,
             CASE WHEN u:OktaUser AND u.status IS NOT NULL
                  THEN NOT u.status IN ['DEPROVISIONED', 'SUSPENDED', 'STAGED']
                  ELSE coalesce(u._ont_active, NOT u._ont_inactive) END AS is_active,
             CASE WHEN person IN emails THEN 'email' WHEN person IN owners THEN 'linked identity'
                  ELSE 'user name' END AS matched_by
      ORDER BY person, kind, account
    examines:
      noun: user account
      label: UserAccount
      gaps:
        - lacks: recorded email
          when: >-
            NOT n:AWSUser AND coalesce(n._ont_email, n.email, '') = ''
            AND size(coalesce(n.organization_verified_domain_emails, [])) = 0
            AND NOT EXISTS { (:User)-[:HAS_ACCOUNT]->(n) }
        - {label: AWSUser, noun: IAM user, lacks: name}
        - {label: OktaUser, noun: Okta user, lacks: status}
    parameters:
      - name: email
        type: string
        description: The person's email address.
        required: false
        reads: email
        example: dana.whitfield@larkspur.example
