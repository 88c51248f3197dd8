"""The database's format, as numbered steps. A released step is never edited."""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY,
            title TEXT NOT NULL,
            graph TEXT NOT NULL,
            created_at TEXT NOT NULL,
            updated_at TEXT NOT NULL
        )""",
        "CREATE INDEX sessions_by_update ON sessions (updated_at)",
        """CREATE TABLE turns (
            id TEXT PRIMARY KEY,
            session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
            number INTEGER NOT NULL,
            question TEXT NOT NULL,
            model TEXT,
            answer TEXT NOT NULL DEFAULT '',
            outcome TEXT,
            report TEXT,
            created_at TEXT NOT NULL,
            finished_at TEXT,
            UNIQUE (session_id, number)
        )""",
        """CREATE TABLE messages (
            turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            created_at TEXT NOT NULL,
            PRIMARY KEY (turn_id, number)
        )""",
        """CREATE TABLE evidence (
            session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
            number INTEGER NOT NULL,
            turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
            body TEXT NOT NULL,
            created_at TEXT NOT NULL,
            PRIMARY KEY (session_id, number)
        )""",
        "CREATE INDEX evidence_by_turn ON evidence (turn_id)",
    ),
    (
        "ALTER TABLE sessions ADD COLUMN profile_id TEXT",
        "ALTER TABLE turns ADD COLUMN lineup TEXT",
        """CREATE TABLE working_state (
            session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
            name TEXT NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (session_id, name)
        )""",
        """CREATE TABLE records (
            kind TEXT NOT NULL,
            id TEXT NOT NULL,
            version INTEGER NOT NULL,
            body TEXT NOT NULL,
            author TEXT NOT NULL,
            comment TEXT NOT NULL,
            saved_at TEXT NOT NULL,
            PRIMARY KEY (kind, id, version)
        )""",
        """CREATE TABLE calls (
            session_id TEXT NOT NULL,
            turn_id TEXT NOT NULL,
            model TEXT NOT NULL,
            phase TEXT NOT NULL,
            input_tokens BIGINT NOT NULL,
            output_tokens BIGINT NOT NULL,
            cache_read_tokens BIGINT NOT NULL,
            cache_write_tokens BIGINT NOT NULL,
            cost_usd DOUBLE PRECISION,
            estimated INTEGER NOT NULL,
            created_at TEXT NOT NULL
        )""",
        "CREATE INDEX calls_by_time ON calls (created_at)",
    ),
    (
        "ALTER TABLE sessions ADD COLUMN user_id TEXT NOT NULL DEFAULT 'local'",
        "ALTER TABLE calls ADD COLUMN user_id TEXT NOT NULL DEFAULT 'local'",
        "ALTER TABLE turns ADD COLUMN pause TEXT",
        """CREATE TABLE record_files (
            kind TEXT NOT NULL,
            id TEXT NOT NULL,
            path TEXT NOT NULL,
            content BYTEA NOT NULL,
            PRIMARY KEY (kind, id, path)
        )""",
        """CREATE TABLE confirmations (
            id TEXT PRIMARY KEY,
            user_id TEXT NOT NULL,
            session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
            turn_id TEXT NOT NULL,
            call_id TEXT NOT NULL,
            batch_id TEXT NOT NULL,
            fingerprint TEXT NOT NULL,
            proposal TEXT NOT NULL,
            status TEXT NOT NULL,
            reason TEXT NOT NULL,
            created_at TEXT NOT NULL,
            expires_at TEXT NOT NULL
        )""",
        "CREATE INDEX confirmations_by_session ON confirmations (session_id)",
        """CREATE TABLE audit (
            id INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            kind TEXT NOT NULL,
            user_id TEXT NOT NULL,
            user_name TEXT NOT NULL,
            role TEXT NOT NULL,
            session_id TEXT,
            action TEXT NOT NULL,
            summary TEXT NOT NULL,
            detail TEXT NOT NULL
        )""",
        *(
            f"""CREATE TRIGGER audit_refuses_{verb} BEFORE {verb} ON audit
            BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"""
            for verb in ("update", "delete")
        ),
    ),
    ("CREATE INDEX calls_by_session ON calls (session_id, created_at)",),
    (
        "ALTER TABLE messages ADD COLUMN step_id TEXT",
        "ALTER TABLE turns ADD COLUMN repairs TEXT NOT NULL DEFAULT '[]'",
        """CREATE TABLE steps (
            turn_id TEXT NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
            id TEXT NOT NULL,
            number INTEGER NOT NULL,
            body TEXT NOT NULL,
            PRIMARY KEY (turn_id, id)
        )""",
    ),
)
