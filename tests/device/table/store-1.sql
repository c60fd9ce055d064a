-- A store as release 0.1 wrote it. Never change it: every later release must open it.
BEGIN TRANSACTION;
CREATE TABLE changes (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, key TEXT NOT NULL,
            UNIQUE (kind, key)
        );
INSERT INTO "changes" VALUES(1,'settings','');
INSERT INTO "changes" VALUES(12,'deal','cdd85cd4ecd331432f2d');
INSERT INTO "changes" VALUES(14,'board','');
INSERT INTO "changes" VALUES(15,'game','1');
CREATE TABLE deals (
            position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
            review TEXT, game INTEGER, hand INTEGER, finished INTEGER NOT NULL, needs_ruling INTEGER NOT NULL,
            record TEXT NOT NULL
        );
INSERT INTO "deals" VALUES(1,'cdd85cd4ecd331432f2d',NULL,1,1,0,0,'{"id":"cdd85cd4ecd331432f2d","table":"17268ddd2862126a0c9f","started_at":"2027-01-15T08:00:00Z","ruleset":{"name":"mcr","counted_walls":["thrower","east"],"stacks":18,"blocks":3,"first_discard_s":20.0,"game_s":9000.0,"closing_call_s":900.0,"finish_last_hand":false,"audiences":{},"off":["shuffle"]},"seen":{"start_s":1.0,"end_s":6.0,"east":"bottom","verdict":"fault","unverified":[],"break":{"wall":"N","after":10},"counted_wall":null,"hand":null,"redeal":false,"stage":"unknown","stacks":{"E":18,"S":18,"W":18,"N":18},"dice":[[1,3],[2,3]],"due":[{"wall":"N","after":9,"counted_wall":"N"},{"wall":"E","after":9,"counted_wall":"E"}],"events":[{"event":"deal","t":1.0,"east":"bottom"},{"event":"walls","t":1.0,"stacks":{"E":18,"S":18,"W":18,"N":18}},{"event":"throw","t":2.0,"by":"E","dice":[1,3]},{"event":"throw","t":3.0,"by":"N","dice":[2,3]},{"event":"break","t":4.0,"wall":"N","after":10},{"event":"take","t":5.0,"by":"E","tiles":["N11U","N11L","N12U","N12L"]},{"event":"take","t":6.0,"by":"S","tiles":["N13U","N13L","N14U","N14L"]}],"findings":[{"id":"1","rule":"break-position","severity":"fault","seat":null,"time_s":4.0,"alerted_s":5.0,"resolved":false,"message":"Broken after stack 10. 4 + 5 = 9: move the gap one stack to the right.","audience":"table","stage":"down","expected":["N9","E9"],"seen":["N10"],"case":"right","facts":{"totals":[4,5],"off":1}}]},"rejudged":{"start_s":1.0,"end_s":6.0,"east":"bottom","verdict":"fault","unverified":[],"break":{"wall":"N","after":10},"counted_wall":null,"hand":null,"redeal":false,"stage":"unknown","stacks":{"E":18,"S":18,"W":18,"N":18},"dice":[[2,2],[2,3]],"due":[{"wall":"N","after":9,"counted_wall":"N"},{"wall":"E","after":9,"counted_wall":"E"}],"events":[{"event":"deal","t":1.0,"east":"bottom"},{"event":"walls","t":1.0,"stacks":{"E":18,"S":18,"W":18,"N":18}},{"event":"throw","t":2.0,"by":"E","dice":[2,2]},{"event":"throw","t":3.0,"by":"N","dice":[2,3]},{"event":"break","t":4.0,"wall":"N","after":10},{"event":"take","t":5.0,"by":"E","tiles":["N11U","N11L","N12U","N12L"]},{"event":"take","t":6.0,"by":"S","tiles":["N13U","N13L","N14U","N14L"]}],"findings":[{"id":"1","rule":"break-position","severity":"fault","seat":null,"time_s":4.0,"alerted_s":4.0,"resolved":false,"message":"Broken after stack 10. 4 + 5 = 9: move the gap one stack to the right.","audience":"table","stage":"down","expected":["N9","E9"],"seen":["N10"],"case":"right","facts":{"totals":[4,5],"off":1}}]},"cases":[{"id":"cdd85cd4ecd331432f2d-3e2d85b7","rule":"break-position","severity":"fault","seat":null,"time_s":4.0,"alerted_s":5.0,"resolved":false,"message":"Broken after stack 10. 4 + 5 = 9: move the gap one stack to the right.","audience":"table","stage":"down","expected":["N9","E9"],"seen":["N10"],"case":"right","facts":{"totals":[4,5],"off":1},"rulings":[{"decision":"confirmed","by":"WALLWATCH_TOKEN","at":"2027-01-15T08:00:00Z","note":"seen"}],"withdrawn":false}],"corrections":[{"event":2,"values":{"dice":[2,2]},"was":{"dice":[1,3]},"east":null,"named_for":"bottom","by":"WALLWATCH_TOKEN","at":"2027-01-15T08:00:00Z","note":""}],"orders":[{"order":"redeal","by":"WALLWATCH_TOKEN","at":"2027-01-15T08:00:00Z"}],"review":null,"game":1,"hand":1,"first_east":null,"players":["Żaneta","李明","c","d"],"unscored":false,"finished":false,"interrupted":false}');
CREATE TABLE games (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "games" VALUES(1,'{"number":1,"started_at":"2027-01-15T08:00:00Z","players":["Żaneta","李明","c","d"],"drawn_by_lot":false,"first_east":"bottom","first_east_from":"cdd85cd4ecd331432f2d","hand":1,"count":"sure","played_s":8200.0,"running_since":null,"extra_s":0.0,"power_was_off":false,"ended":false}');
CREATE TABLE recordings (
            id TEXT PRIMARY KEY, keep INTEGER NOT NULL DEFAULT 0, clip_start_s REAL,
            made_at REAL NOT NULL, boot TEXT NOT NULL, uptime_s REAL NOT NULL
        );
INSERT INTO "recordings" VALUES('cdd85cd4ecd331432f2d',0,NULL,1800000000.0,'1',8230.0);
CREATE TABLE referees (
            id TEXT PRIMARY KEY, name TEXT NOT NULL, token_hash TEXT NOT NULL UNIQUE, paired_at REAL NOT NULL
        );
INSERT INTO "referees" VALUES('bfe378d39d69','Ola','a2a1e934572fd19821104f8c81609eaf4a5f4b900fb7f568c1594aad0cad3a16',1800000000.0);
CREATE TABLE reviews (id TEXT PRIMARY KEY, record TEXT NOT NULL);
INSERT INTO "reviews" VALUES('00000000000000000000','{"id":"00000000000000000000","name":"phone.mov","by":"Ola","at":"2027-01-15T08:00:00Z","state":"done","done_s":0.0,"length_s":null,"messages":[]}');
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "state" VALUES('table','"17268ddd2862126a0c9f"');
INSERT INTO "state" VALUES('settings','{"name":"","language":"en","mode":"coach","display_side":"bottom","screen_turn":0,"rules":"mcr","first_discard_s":20.0,"game_s":9000.0,"closing_call_s":900.0,"finish_last_hand":false,"alerts":{"shuffle":"off"},"recording":false,"retention_days":7,"quota_mb":4000,"guided":false}');
INSERT INTO "state" VALUES('recovery','"3a30f70aa8f3a12a0fae68b2c9d6e6576e6638d13ec4b5e33a8cfb5b1e4ffae5"');
INSERT INTO "state" VALUES('board','{"notices":[{"id":"17268ddd2862126a0c9f-board-444536f4","rule":"game-time","severity":"notice","seat":null,"time_s":8200.0,"alerted_s":8200.0,"resolved":false,"message":"Time left: 13 min.","audience":"table","stage":"unknown","expected":[],"seen":[],"case":"closing-call","facts":{"minutes":13},"rulings":[],"withdrawn":false}],"order":{"order":"redeal","by":"WALLWATCH_TOKEN","at":"2027-01-15T08:00:00Z"}}');
INSERT INTO "state" VALUES('date','{"date":1800000000.0,"at":{"boot":"1","uptime_s":8230.0}}');
CREATE INDEX deals_by_game ON deals (review, game, hand);
CREATE INDEX deals_to_rule ON deals (position) WHERE needs_ruling;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',15);
INSERT INTO "sqlite_sequence" VALUES('deals',8);
COMMIT;
PRAGMA user_version = 1;
