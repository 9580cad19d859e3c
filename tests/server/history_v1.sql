-- A history as version 1 of the tables stored it. It must open for ever, so it never changes.
BEGIN TRANSACTION;
CREATE TABLE pykettle_diagrams (
	run INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	svg TEXT NOT NULL, 
	PRIMARY KEY (run, number), 
	FOREIGN KEY(run) REFERENCES pykettle_runs (id) ON DELETE CASCADE
);
INSERT INTO "pykettle_diagrams" VALUES(1,0,'<svg/>');
INSERT INTO "pykettle_diagrams" VALUES(1,1,'<svg/>');
CREATE TABLE pykettle_log (
	run INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	error BOOLEAN NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (run, number), 
	FOREIGN KEY(run) REFERENCES pykettle_runs (id) ON DELETE CASCADE
);
INSERT INTO "pykettle_log" VALUES(1,0,0,'2027/01/02 16:35:24 - 同步 - Start of job execution');
INSERT INTO "pykettle_log" VALUES(1,1,0,'2027/01/02 16:35:24 - 同步 - Starting entry [登录]');
INSERT INTO "pykettle_log" VALUES(1,2,0,'2027/01/02 16:35:24 -  - @*** *** at ***:*** for 仓库 by 5000 <img src=x>');
INSERT INTO "pykettle_log" VALUES(1,3,0,'2027/01/02 16:35:24 - 同步 - Starting entry [复制]');
INSERT INTO "pykettle_log" VALUES(1,4,0,'2027/01/02 16:35:24 - Own name - Dispatching started for transformation [Own name]');
INSERT INTO "pykettle_log" VALUES(1,5,0,'2027/01/02 16:35:24 - 读取.0 - Finished processing (I=0, O=0, R=0, W=3, U=0, E=0)');
INSERT INTO "pykettle_log" VALUES(1,6,0,'2027/01/02 16:35:24 - 写入.0 - Finished processing (I=0, O=0, R=3, W=3, U=0, E=0)');
INSERT INTO "pykettle_log" VALUES(1,7,0,'2027/01/02 16:35:24 - 同步 - Finished job entry [复制] (result=[true])');
INSERT INTO "pykettle_log" VALUES(1,8,0,'2027/01/02 16:35:24 - 同步 - Finished job entry [登录] (result=[true])');
INSERT INTO "pykettle_log" VALUES(1,9,0,'2027/01/02 16:35:24 - 同步 - Job execution finished');
CREATE TABLE pykettle_runs (
	id INTEGER NOT NULL, 
	username VARCHAR(100) NOT NULL, 
	address TEXT NOT NULL, 
	job VARCHAR(100), 
	file TEXT NOT NULL, 
	kind VARCHAR(20) NOT NULL, 
	name TEXT NOT NULL, 
	choices JSON NOT NULL, 
	state VARCHAR(20) NOT NULL, 
	submitted DATETIME NOT NULL, 
	started DATETIME, 
	ended DATETIME, 
	status INTEGER, 
	result JSON, 
	process JSON, 
	message TEXT NOT NULL, 
	steps JSON NOT NULL, 
	diagrams JSON NOT NULL, 
	log_lines INTEGER NOT NULL, 
	removed BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "pykettle_runs" VALUES(1,'李雷','127.0.0.1','sync','同步.kjb','job','同步','{"DATABASE": "\u4ed3\u5e93", "\u6765\u6e90": "PROD", "\u76ee\u6807": "LOCAL"}','succeeded','2027-01-02 16:35:24.245101','2027-01-02 16:35:24.269866','2027-01-02 16:35:24.369985',0,'{"ok": true, "errors": 0, "exit_status": 0, "files_retrieved": 0, "entry_number": 2, "lines": {"input": 0, "output": 0, "read": 0, "written": 0, "updated": 0, "deleted": 0, "rejected": 0}}',NULL,'','[{"transformation": "rows", "step": "\u8bfb\u53d6", "counters": {"input": 0, "output": 0, "read": 0, "written": 3, "updated": 0, "deleted": 0, "rejected": 0}, "failed": false, "seconds": 0.007}, {"transformation": "rows", "step": "\u5199\u5165", "counters": {"input": 0, "output": 0, "read": 3, "written": 3, "updated": 0, "deleted": 0, "rejected": 0}, "failed": false, "seconds": 0.007}]','[{"file": "\u540c\u6b65.kjb", "running": false, "failed": false, "version": 1}, {"file": "rows.ktr", "running": false, "failed": false, "version": 1}]',10,0);
CREATE TABLE pykettle_users (
	name VARCHAR(100) NOT NULL, 
	token_hash VARCHAR(64) NOT NULL, 
	operator BOOLEAN NOT NULL, 
	added DATETIME NOT NULL, 
	revoked DATETIME, 
	PRIMARY KEY (name), 
	UNIQUE (token_hash)
);
INSERT INTO "pykettle_users" VALUES('李雷','b301549a7c655036a757b0ef10d977b45041a20e4d0ec93f11707158ab4bd085',0,'2027-01-02 16:35:22.678293',NULL);
CREATE TABLE pykettle_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT pykettle_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "pykettle_version" VALUES('1');
COMMIT;
