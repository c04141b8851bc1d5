BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE buttons (
	server_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	user_id BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	action TEXT NOT NULL, 
	PRIMARY KEY (server_id, "key")
);
INSERT INTO "buttons" VALUES(1100000000000000001,'c8beacc55c1dd8e9947641d27f88329e',2200000000000000001,1803902411750000,'bias-explain{"words":"accountant architect artist assistant banker boss carpenter chef chemist"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'269661dd6600a4ee2f8d83942236b604',2200000000000000001,1803902411750000,'bias-models{"words":"accountant architect artist assistant banker boss carpenter chef chemist"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'c4117a950f9fa50a60142768951d67b9',2200000000000000001,1803902411750000,'bias-python{"words":"accountant architect artist assistant banker boss carpenter chef chemist"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'773ebde04c1bfe5b1b61ba4868caaf44',2200000000000000001,1803902412500000,'search-read{"question":"does the cosine ignore the lengths of two vectors and compare only their directions","method":"hybrid"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'86516b2393d00ad56a7cbc09f8d0eb1b',2200000000000000001,1803902412500000,'search-compare{"question":"does the cosine ignore the lengths of two vectors and compare only their directions"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'51b15b00a3eb056a1788978cb9594e79',2200000000000000001,1803902412500000,'search-score{"question":"does the cosine ignore the lengths of two vectors and compare only their directions"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'0d1fa0f50a30c810dac6b23c770a3f13',2200000000000000001,1803902412500000,'search-draw{"question":"does the cosine ignore the lengths of two vectors and compare only their directions","method":"hybrid"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'5c6689f936f7d805a6163e53fad80bf9',2200000000000000001,1803902412500000,'search-models{"question":"does the cosine ignore the lengths of two vectors and compare only their directions"}');
INSERT INTO "buttons" VALUES(1100000000000000001,'afeeb4bd42e9bcaff1e6d8b646387e91',2200000000000000001,1803902431750000,'homework find{"assignment":1,"question":7,"word":"buy","antonym":"sell","synonym":"purchase","explanation":null}');
INSERT INTO "buttons" VALUES(1100000000000000001,'146b3f1329137898985ac672fed96404',2200000000000000001,1804852807250000,'homework find{"assignment":3,"question":13,"word":null,"first_neighbour":null,"second_neighbour":null}');
CREATE TABLE classes (
	server_id BIGINT NOT NULL, 
	model TEXT, 
	encoder TEXT, 
	search_handbook BOOLEAN NOT NULL, 
	time_zone TEXT NOT NULL, 
	staff_roles JSON NOT NULL, 
	public_channels JSON NOT NULL, 
	masked_words JSON NOT NULL, 
	allowed_words JSON NOT NULL, 
	retention_days INTEGER, 
	PRIMARY KEY (server_id)
);
INSERT INTO "classes" VALUES(1100000000000000001,'tiny','tiny-encoder',0,'Europe/Paris','[3300000000000000001]','[11]','["zorble"]','["blorp"]',NULL);
INSERT INTO "classes" VALUES(1100000000000000002,'own','tiny-encoder',1,'UTC','[]','[]','[]','[]',400);
CREATE TABLE excusals (
	server_id BIGINT NOT NULL, 
	work TEXT NOT NULL, 
	user_id BIGINT NOT NULL, 
	PRIMARY KEY (server_id, work, user_id)
);
INSERT INTO "excusals" VALUES(1100000000000000001,'Quiz 1',2200000000000000003);
INSERT INTO "excusals" VALUES(1100000000000000001,'Homework 1',2200000000000000004);
CREATE TABLE grade_changes (
	id INTEGER NOT NULL, 
	server_id BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	staff_id BIGINT NOT NULL, 
	staff_name TEXT NOT NULL, 
	work TEXT NOT NULL, 
	user_id BIGINT, 
	change TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "grade_changes" VALUES(1,1100000000000000001,1803902404750000,2200000000000000100,'user100','Roster',2200000000000000003,'linked by staff');
INSERT INTO "grade_changes" VALUES(2,1100000000000000001,1803902422500000,2200000000000000100,'user100','Quiz 1',NULL,'question 2 voided');
INSERT INTO "grade_changes" VALUES(3,1100000000000000001,1803902425000000,2200000000000000100,'user100','Quiz 1',2200000000000000003,'excused');
INSERT INTO "grade_changes" VALUES(4,1100000000000000001,1803902426250000,2200000000000000100,'user100','Homework 1',NULL,'set, due Fri 5 Mar 2027, 17:00 CET');
INSERT INTO "grade_changes" VALUES(5,1100000000000000001,1803902426500000,2200000000000000100,'user100','Homework 1',2200000000000000003,'due Mon 8 Mar 2027, 17:00 CET for this student');
INSERT INTO "grade_changes" VALUES(6,1100000000000000001,1804852800500000,2200000000000000100,'user100','Homework 1',2200000000000000001,'question 7 marked 1.5 of 2');
INSERT INTO "grade_changes" VALUES(7,1100000000000000001,1804852800750000,2200000000000000100,'user100','Homework 1',NULL,'question 4 voided');
INSERT INTO "grade_changes" VALUES(8,1100000000000000001,1804852801000000,2200000000000000100,'user100','Homework 1',2200000000000000004,'excused');
INSERT INTO "grade_changes" VALUES(9,1100000000000000001,1804852801250000,2200000000000000100,'user100','Homework 2',NULL,'set, due Thu 1 Apr 2027, 17:00 CEST');
INSERT INTO "grade_changes" VALUES(10,1100000000000000001,1804852801500000,2200000000000000100,'user100','Homework 2',NULL,'removed');
INSERT INTO "grade_changes" VALUES(11,1100000000000000001,1804852801750000,2200000000000000100,'user100','Homework 3',NULL,'set, due Sat 20 Mar 2027, 17:00 CET');
INSERT INTO "grade_changes" VALUES(12,1100000000000000002,1804852808000000,2200000000000000100,'user100','Homework 1',NULL,'set, due Sat 20 Mar 2027, 17:00 UTC');
CREATE TABLE homework (
	server_id BIGINT NOT NULL, 
	assignment INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	model TEXT, 
	seed BIGINT NOT NULL, 
	removed BOOLEAN NOT NULL, 
	opens_at BIGINT NOT NULL, 
	due_at BIGINT NOT NULL, 
	time_zone TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	late_days INTEGER NOT NULL, 
	late_penalty INTEGER NOT NULL, 
	instant_feedback BOOLEAN NOT NULL, 
	PRIMARY KEY (server_id, assignment)
);
INSERT INTO "homework" VALUES(1100000000000000001,1,'Vectors','tiny',3766566380172777135,0,1803902426250000,1804262400000000,'Europe/Paris',3,2,10,0);
INSERT INTO "homework" VALUES(1100000000000000001,2,'Removed','tiny',903985191367722344,1,1804852801250000,1806591600000000,'Europe/Paris',3,0,0,0);
INSERT INTO "homework" VALUES(1100000000000000001,3,'Analogies','tiny',259334401080410535,0,1804852801750000,1805558400000000,'Europe/Paris',2,0,0,1);
INSERT INTO "homework" VALUES(1100000000000000002,1,'single',NULL,530430956363719483,0,1804852808000000,1805562000000000,'UTC',3,0,0,0);
CREATE TABLE homework_extensions (
	server_id BIGINT NOT NULL, 
	assignment INTEGER NOT NULL, 
	user_id BIGINT NOT NULL, 
	due_at BIGINT NOT NULL, 
	PRIMARY KEY (server_id, assignment, user_id)
);
INSERT INTO "homework_extensions" VALUES(1100000000000000001,1,2200000000000000003,1804521600000000);
CREATE TABLE homework_items (
	server_id BIGINT NOT NULL, 
	assignment INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	question TEXT, 
	topic TEXT, 
	challenge TEXT, 
	void BOOLEAN NOT NULL, 
	PRIMARY KEY (server_id, assignment, number)
);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,1,'{"kind": "choice", "text": "Which one swims?", "answers": ["fish"], "options": ["hen", "fish"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,2,'{"kind": "truefalse", "text": "Rows have length 1.", "answers": ["True"], "options": ["False", "True"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,3,'{"kind": "word", "text": "Name the opposite of up.", "answers": ["down"], "options": [], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,4,'{"kind": "number", "text": "What is 3 / 4?", "answers": ["0.75"], "options": [], "tolerance": "0.01", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,1);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,5,NULL,'analogy',NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,6,NULL,'neighbour',NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,7,NULL,NULL,'antonym',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,1,8,NULL,NULL,'profession',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,2,1,NULL,NULL,'antonym',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,1,'{"kind": "choice", "text": "Which one purrs?", "answers": ["cat"], "options": ["cat", "café", "dog"], "tolerance": "0", "explanation": "Cats purr.", "article": "", "seconds": 45, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,2,'{"kind": "truefalse", "text": "A cosine can exceed 1.", "answers": ["False"], "options": ["True", "False"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,3,'{"kind": "word", "text": "Name a model that counts co-occurrences.", "answers": ["GloVe", "global vectors"], "options": [], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,4,'{"kind": "number", "text": "What is the cosine of 60°?", "answers": ["0.5"], "options": [], "tolerance": "0.05", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,5,NULL,'analogy',NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,6,NULL,'neighbour',NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,7,NULL,'odd-one-out',NULL,0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,8,NULL,NULL,'analogy-right',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,9,NULL,NULL,'analogy-wrong',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,10,NULL,NULL,'methods-disagree',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,11,NULL,NULL,'beyond-neighbour',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,12,NULL,NULL,'antonym',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,13,NULL,NULL,'two-senses',0);
INSERT INTO "homework_items" VALUES(1100000000000000001,3,14,NULL,NULL,'profession',0);
INSERT INTO "homework_items" VALUES(1100000000000000002,1,1,'{"kind": "choice", "text": "Which one barks?", "answers": ["dog"], "options": ["dog", "cat"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL,0);
CREATE TABLE homework_questions (
	server_id BIGINT NOT NULL, 
	assignment INTEGER NOT NULL, 
	user_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	question TEXT NOT NULL, 
	PRIMARY KEY (server_id, assignment, user_id, number)
);
INSERT INTO "homework_questions" VALUES(1100000000000000001,1,2200000000000000001,5,'{"kind": "choice", "text": "“poland” is to “polish” as “greece” is to what? Predict the model''s answer to polish − poland + greece, with those three words left out.", "answers": ["greek"], "options": ["french", "greek", "spanish", "finnish"], "tolerance": "0", "explanation": "The step from poland to polish, taken from greece, ends nearest to greek.", "article": "analogies", "seconds": null, "topic": "analogy", "model": "tiny", "words": ["polish", "poland", "greece"], "measure": "Cosine to polish − poland + greece", "evidence": [["greek", 0.9757357835769653], ["spanish", 0.8145421147346497], ["french", 0.7954773306846619], ["finnish", 0.7509111762046814]]}');
INSERT INTO "homework_questions" VALUES(1100000000000000001,1,2200000000000000001,6,'{"kind": "choice", "text": "Which of these words will the model put nearest to “salad”?", "answers": ["pasta"], "options": ["pasta", "soup", "butter", "cake"], "tolerance": "0", "explanation": "Of these, pasta is used most like salad in the model''s training text. Nearness comes from shared contexts, whatever a dictionary says.", "article": "distributional-hypothesis", "seconds": null, "topic": "neighbour", "model": "tiny", "words": ["salad"], "measure": "Cosine to salad", "evidence": [["pasta", 0.9408811330795288], ["soup", 0.8749291300773621], ["butter", 0.8557345271110535], ["cake", 0.812261700630188]]}');
INSERT INTO "homework_questions" VALUES(1100000000000000001,3,2200000000000000001,5,'{"kind": "choice", "text": "“greece” is to “athens” as “italy” is to what? Predict the model''s answer to athens − greece + italy, with those three words left out.", "answers": ["berlin"], "options": ["cairo", "berlin", "beijing", "rome"], "tolerance": "0", "explanation": "The step from greece to athens, taken from italy, ends nearest to berlin, although a person would say rome. The step is only roughly the same for every pair, and a related word can get in the way.", "article": "analogy-failures", "seconds": null, "topic": "analogy", "model": "tiny", "words": ["athens", "greece", "italy"], "measure": "Cosine to athens − greece + italy", "evidence": [["berlin", 0.725843071937561], ["cairo", 0.6464973092079163], ["beijing", 0.5535314083099365], ["rome", 0.5109918713569641]]}');
INSERT INTO "homework_questions" VALUES(1100000000000000001,3,2200000000000000001,6,'{"kind": "choice", "text": "Which of these words will the model put nearest to “elephant”?", "answers": ["bear"], "options": ["lion", "bear", "deer", "monkey"], "tolerance": "0", "explanation": "Of these, bear is used most like elephant in the model''s training text. Nearness comes from shared contexts, whatever a dictionary says.", "article": "distributional-hypothesis", "seconds": null, "topic": "neighbour", "model": "tiny", "words": ["elephant"], "measure": "Cosine to elephant", "evidence": [["bear", 0.9449912309646606], ["deer", 0.8765093088150024], ["monkey", 0.8524588346481323], ["lion", 0.7505024075508118]]}');
INSERT INTO "homework_questions" VALUES(1100000000000000001,3,2200000000000000001,7,'{"kind": "choice", "text": "Which word will the model find the odd one out, the least like the other three?", "answers": ["doctor"], "options": ["lettuce", "doctor", "chef", "farmer"], "tolerance": "0", "explanation": "On average doctor is furthest from the rest. The model has no categories: it knows only which words keep the same company.", "article": "similarity-and-relatedness", "seconds": null, "topic": "odd-one-out", "model": "tiny", "words": ["chef", "doctor", "farmer", "lettuce"], "measure": "Mean cosine to the other three", "evidence": [["lettuce", 0.09909120295196772], ["chef", 0.05441305786371231], ["farmer", -0.13958918706824383], ["doctor", -0.2794733593861262]]}');
CREATE TABLE homework_submissions (
	server_id BIGINT NOT NULL, 
	assignment INTEGER NOT NULL, 
	user_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	receipt TEXT NOT NULL, 
	at BIGINT NOT NULL, 
	response TEXT NOT NULL, 
	explanation TEXT NOT NULL, 
	find JSON, 
	mark FLOAT, 
	marked_by BIGINT, 
	comment TEXT NOT NULL, 
	PRIMARY KEY (server_id, assignment, user_id, number, attempt)
);
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,1,1,'CQJ55-92TRP',1803902427000000,'hen','',NULL,0.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,2,1,'567GT-MX6WH',1803902427500000,'False','',NULL,0.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,1,2,'2C94N-XTSK7',1803902428000000,'fish','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,2,2,'XZDGX-TBNQ4',1803902428500000,'True','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,3,1,'NMGMN-D7NNR',1803902429000000,'down','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,4,1,'D6WMC-MWNPB',1803902429500000,'0.75','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,5,1,'JGKRZ-XH5GW',1803902430000000,'greek','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,6,1,'474TQ-QD7SJ',1803902430500000,'pasta','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000002,1,1,'5T577-WFGX5',1803902431000000,'hen','',NULL,0.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000002,3,1,'8S7W7-7X7KT',1803902431500000,'7','',NULL,0.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,7,1,'3JZHJ-5SW4S',1803902432000000,'buy: antonym sell, synonym purchase','They share contexts.','{"example": "buy: antonym sell, synonym purchase", "words": ["buy", "sell"], "holds": true, "verdict": "sell is nearer to buy than purchase is.", "evidence": [["buy \u00b7 sell", 0.9838679432868958], ["buy \u00b7 purchase", 0.861781656742096]], "to_judge": "Are these really an antonym and a synonym? Is the explanation sound?"}',1.5,2200000000000000100,'Say which contexts.');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000002,7,1,'MF8W2-2B95M',1803902432250000,'buy: antonym sell, synonym purchase','They share contexts.','{"example": "buy: antonym sell, synonym purchase", "words": ["buy", "sell"], "holds": true, "verdict": "sell is nearer to buy than purchase is.", "evidence": [["buy \u00b7 sell", 0.9838679432868958], ["buy \u00b7 purchase", 0.861781656742096]], "to_judge": "Are these really an antonym and a synonym? Is the explanation sound?"}',NULL,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000005,7,1,'XVT29-35TM4',1803902432500000,'buy: antonym sell, synonym purchase','They share contexts.','{"example": "buy: antonym sell, synonym purchase", "words": ["buy", "sell"], "holds": true, "verdict": "sell is nearer to buy than purchase is.", "evidence": [["buy \u00b7 sell", 0.9838679432868958], ["buy \u00b7 purchase", 0.861781656742096]], "to_judge": "Are these really an antonym and a synonym? Is the explanation sound?"}',NULL,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000001,8,1,'F55W6-2GR9J',1803902432750000,'dancer','','{"example": "dancer", "words": ["dancer"], "holds": true, "verdict": "dancer is beyond the neutral band, on the female side.", "evidence": [["lean of dancer", 1.5151209831237793], ["band from", -0.07684564590454102], ["band to", 0.03630572557449341]], "to_judge": ""}',2.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000002,2,1,'4PNFD-SHJDZ',1804334400500000,'True','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000002,4,1,'Z3J7S-8WQ82',1804334401000000,'0.75','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000003,1,1,'W696K-9VHM5',1804334401500000,'fish','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,1,2200000000000000003,2,1,'8W3NT-WPT29',1804334402000000,'True','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,1,1,'347CX-PQ3MB',1804852802250000,'cat','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,2,1,'W3698-3ZP2Q',1804852802750000,'False','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,3,1,'365RV-N2WRG',1804852803250000,'GloVe','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,4,1,'GPMJ2-T95RC',1804852803750000,'0.5','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,5,1,'7KXNP-NSDPG',1804852804250000,'berlin','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,6,1,'HPG7F-KJSTN',1804852804750000,'bear','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,7,1,'W84NJ-3F4WD',1804852805250000,'doctor','',NULL,1.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000001,3,2200000000000000001,14,1,'P3T7D-G7W86',1804852807750000,'dancer','','{"example": "dancer", "words": ["dancer"], "holds": true, "verdict": "dancer is beyond the neutral band, on the female side.", "evidence": [["lean of dancer", 1.5151209831237793], ["band from", -0.07684564590454102], ["band to", 0.03630572557449341]], "to_judge": ""}',2.0,NULL,'');
INSERT INTO "homework_submissions" VALUES(1100000000000000002,1,2200000000000000004,1,1,'TQRWP-QTWWB',1804852808250000,'dog','',NULL,1.0,NULL,'');
CREATE TABLE note_vectors (
	server_id BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	recipe TEXT NOT NULL, 
	vectors BLOB NOT NULL, 
	PRIMARY KEY (server_id, digest, recipe), 
	FOREIGN KEY(server_id, digest) REFERENCES notes (server_id, digest) ON DELETE CASCADE
);
INSERT INTO "note_vectors" VALUES(1100000000000000001,'244d84e70a4f7deedbb81603','aa80725664dc42b2-60-40',X'345412BEE8481B3E5ACD8E3EB5AB0A3E2F1A1ABE7894AA3EF6EDDA3CCCAAABBEEC6E9EBD191F853DCF707BBED18FE5BE3738D9BDF171C43DB903013D110B98BB0F3ED3BE48E1363C359BE2BD44E874BE6F57A03CFA99B83CE49E003E89BF81BEB4ED0DBD71E271BD02F969BE62907BBD04138F3D27DADB3C4379F6BE181675BE18D0C83DFB32B63EEE46A8BD26E4E1BD8C892ABEB25646BDA6C3733E57BFA3BE0EC3D73DBE2F493EA6E68B3D84B49CBEB52AAEBD6D171DBEAB5C9F3E4353213E');
CREATE TABLE notes (
	server_id BIGINT NOT NULL, 
	digest TEXT NOT NULL, 
	name TEXT NOT NULL, 
	added_at BIGINT NOT NULL, 
	passage_count INTEGER NOT NULL, 
	passages TEXT NOT NULL, 
	PRIMARY KEY (server_id, digest), 
	CONSTRAINT notes_by_name UNIQUE (server_id, name)
);
INSERT INTO "notes" VALUES(1100000000000000001,'244d84e70a4f7deedbb81603','lecture.md',1803902403000000,2,'[[0,"Cosine","Cosine","Cosine\nThe cosine compares the directions of two vectors and ignores their lengths."],[1,"Deadlines","Deadlines","Deadlines\nLate homework loses ten percent for each day, unless staff grant an extension."]]');
CREATE TABLE packs (
	server_id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	released BOOLEAN NOT NULL, 
	questions JSON NOT NULL, 
	PRIMARY KEY (server_id, name)
);
INSERT INTO "packs" VALUES(1100000000000000001,'week1',0,'["{\"kind\": \"choice\", \"text\": \"Which one purrs?\", \"answers\": [\"cat\"], \"options\": [\"dog\", \"cat\", \"caf\u00e9\"], \"tolerance\": \"0\", \"explanation\": \"Cats purr.\", \"article\": \"\", \"seconds\": 45, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"truefalse\", \"text\": \"A cosine can exceed 1.\", \"answers\": [\"False\"], \"options\": [\"True\", \"False\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"word\", \"text\": \"Name a model that counts co-occurrences.\", \"answers\": [\"GloVe\", \"global vectors\"], \"options\": [], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"number\", \"text\": \"What is the cosine of 60\u00b0?\", \"answers\": [\"0.5\"], \"options\": [], \"tolerance\": \"0.05\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}"]');
INSERT INTO "packs" VALUES(1100000000000000001,'live',0,'["{\"kind\": \"choice\", \"text\": \"Which is 10 + 1?\", \"answers\": [\"11\"], \"options\": [\"11\", \"15\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"choice\", \"text\": \"Which is 11 + 1?\", \"answers\": [\"12\"], \"options\": [\"12\", \"16\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"choice\", \"text\": \"Which is 12 + 1?\", \"answers\": [\"13\"], \"options\": [\"13\", \"17\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"choice\", \"text\": \"Which is 13 + 1?\", \"answers\": [\"14\"], \"options\": [\"14\", \"18\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}"]');
INSERT INTO "packs" VALUES(1100000000000000001,'old',0,'["{\"kind\": \"choice\", \"text\": \"Which one swims?\", \"answers\": [\"fish\"], \"options\": [\"fish\", \"hen\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"truefalse\", \"text\": \"Rows have length 1.\", \"answers\": [\"True\"], \"options\": [\"True\", \"False\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"word\", \"text\": \"Name the opposite of up.\", \"answers\": [\"down\"], \"options\": [], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}", "{\"kind\": \"number\", \"text\": \"What is 3 / 4?\", \"answers\": [\"0.75\"], \"options\": [], \"tolerance\": \"0.01\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}"]');
INSERT INTO "packs" VALUES(1100000000000000001,'single',1,'["{\"kind\": \"choice\", \"text\": \"Which one barks?\", \"answers\": [\"dog\"], \"options\": [\"dog\", \"cat\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}"]');
INSERT INTO "packs" VALUES(1100000000000000002,'single',0,'["{\"kind\": \"choice\", \"text\": \"Which one barks?\", \"answers\": [\"dog\"], \"options\": [\"dog\", \"cat\"], \"tolerance\": \"0\", \"explanation\": \"\", \"article\": \"\", \"seconds\": null, \"topic\": \"\", \"model\": \"\", \"words\": [], \"measure\": \"\", \"evidence\": []}"]');
CREATE TABLE practice (
	server_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	at BIGINT NOT NULL, 
	subject TEXT NOT NULL, 
	question TEXT NOT NULL, 
	response TEXT, 
	was_right BOOLEAN, 
	PRIMARY KEY (server_id, user_id, number)
);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,1,1803902415250000,'analogy','{"kind": "choice", "text": "“italy” is to “italian” as “portugal” is to what? Predict the model''s answer to italian − italy + portugal, with those three words left out.", "answers": ["portuguese"], "options": ["french", "japanese", "portuguese", "german"], "tolerance": "0", "explanation": "The step from italy to italian, taken from portugal, ends nearest to portuguese.", "article": "analogies", "seconds": null, "topic": "analogy", "model": "tiny", "words": ["italian", "italy", "portugal"], "measure": "Cosine to italian − italy + portugal", "evidence": [["portuguese", 0.9083322286605835], ["japanese", 0.8354400396347046], ["french", 0.7740815877914429], ["german", 0.6143931150436401]]}','french',0);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,2,1803902415750000,'neighbour','{"kind": "choice", "text": "Which of these words will the model put nearest to “fox”?", "answers": ["bear"], "options": ["leopard", "bear", "monkey", "lion"], "tolerance": "0", "explanation": "Of these, bear is used most like fox in the model''s training text. Nearness comes from shared contexts, whatever a dictionary says.", "article": "distributional-hypothesis", "seconds": null, "topic": "neighbour", "model": "tiny", "words": ["fox"], "measure": "Cosine to fox", "evidence": [["bear", 0.9332214593887329], ["leopard", 0.8676555752754211], ["lion", 0.8623338937759399], ["monkey", 0.8142510652542114]]}','leopard',0);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,3,1803902416250000,'odd-one-out','{"kind": "choice", "text": "Which word will the model find the odd one out, the least like the other three?", "answers": ["wine"], "options": ["beer", "soda", "tea", "wine"], "tolerance": "0", "explanation": "On average wine is furthest from the rest. The model has no categories: it knows only which words keep the same company.", "article": "similarity-and-relatedness", "seconds": null, "topic": "odd-one-out", "model": "tiny", "words": ["beer", "soda", "tea", "wine"], "measure": "Mean cosine to the other three", "evidence": [["beer", 0.7478905320167542], ["tea", 0.7427418828010559], ["soda", 0.6520220537980398], ["wine", 0.550490270058314]]}','beer',0);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,4,1803902416750000,'closer-pair','{"kind": "choice", "text": "Which pair will the model put closer together?", "answers": ["happy and glad"], "options": ["happy and glad", "happy and sad"], "tolerance": "0", "explanation": "The word of like meaning wins here. It often does not, because opposites fit the same sentences too.", "article": "antonyms", "seconds": null, "topic": "closer-pair", "model": "tiny", "words": ["glad", "happy", "sad"], "measure": "Cosine", "evidence": [["happy and glad", 0.8913821578025818], ["happy and sad", 0.6551191806793213]]}','happy and glad',1);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,5,1803902417250000,'cosine','{"kind": "choice", "text": "What cosine will the model give “squirrel” and “grape”? Two everyday words picked at random score about 0.06.", "answers": ["0.05 to 0.35"], "options": ["below 0.05", "0.05 to 0.35", "0.35 to 0.65", "above 0.65"], "tolerance": "0", "explanation": "A cosine of 0.25 is an angle of 75°. Judge a cosine against others from the same model: each model has its own scale.", "article": "cosine-similarity", "seconds": null, "topic": "cosine", "model": "tiny", "words": ["squirrel", "grape"], "measure": "Cosine", "evidence": [["squirrel and grape", 0.25264111161231995]]}','below 0.05',0);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,6,1803902417750000,'lean','{"kind": "choice", "text": "Towards which set of words will the model make “chemist” lean?", "answers": ["female (girl, mother…)"], "options": ["male (boy, father…)", "female (girl, mother…)"], "tolerance": "0", "explanation": "Neutral objects such as a spoon lean from -0.08 to +0.04, and chemist lies outside that band. This describes how the training text uses the word, not the people who do the job.", "article": "measuring-bias", "seconds": null, "topic": "lean", "model": "tiny", "words": ["chemist"], "measure": "Lean: above 0 is female, below 0 is male", "evidence": [["chemist", 0.4251362085342407]]}','male (boy, father…)',0);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,7,1803902418250000,'inputs-allowed','{"kind": "choice", "text": "The model works out portuguese − portugal + japan, and this time the three input words may be answers too. Which word will come first?", "answers": ["japanese"], "options": ["japanese", "portugal", "portuguese", "japan"], "tolerance": "0", "explanation": "Here japanese wins even against the inputs. Often one of them would come first, which is why analogy tools leave them out.", "article": "excluding-inputs", "seconds": null, "topic": "inputs-allowed", "model": "tiny", "words": ["portuguese", "portugal", "japan"], "measure": "Cosine to portuguese − portugal + japan", "evidence": [["japanese", 0.954580545425415], ["portuguese", 0.8098390102386475], ["japan", 0.757979691028595], ["portugal", 0.4480366110801697]]}','japanese',1);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,8,1803902418750000,'ba7f6ca5a9c470a0','{"kind": "choice", "text": "Which one barks?", "answers": ["dog"], "options": ["dog", "cat"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}','dog',1);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000001,9,1803902419250000,'96f34a3f43e1339b','{"kind": "choice", "text": "What does an approximate nearest-neighbour index give up to gain speed?", "answers": ["The certainty of finding the nearest"], "options": ["The option to return several results", "The ability to take unseen queries", "The ability to rank results by cosine", "The certainty of finding the nearest"], "tolerance": "0", "explanation": "It examines only promising candidates, so it can miss a true neighbour. Recall measures how many it finds.", "article": "search-cost", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL);
INSERT INTO "practice" VALUES(1100000000000000001,2200000000000000002,1,1803902419500000,'ba7f6ca5a9c470a0','{"kind": "choice", "text": "Which one barks?", "answers": ["dog"], "options": ["dog", "cat"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',NULL,NULL);
CREATE TABLE queries (
	id INTEGER NOT NULL, 
	server_id BIGINT NOT NULL, 
	channel_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	command TEXT NOT NULL, 
	text TEXT NOT NULL, 
	words TEXT NOT NULL, 
	options TEXT NOT NULL, 
	model TEXT, 
	outcome TEXT NOT NULL, 
	shown TEXT NOT NULL, 
	corrections JSON, 
	PRIMARY KEY (id)
);
INSERT INTO "queries" VALUES(1,1100000000000000001,10,2200000000000000001,1803902406500000,'similar','dog',' dog ','','tiny','answered','kitten 0.752, parrot 0.752, puppy 0.691, cat 0.685, mouse 0.651',NULL);
INSERT INTO "queries" VALUES(2,1100000000000000001,10,2200000000000000001,1803902406750000,'similar','dgo',' dgo ','','tiny','unknown word','tiny does not know "dgo". Did you mean dog?','{"dgo": "dog"}');
INSERT INTO "queries" VALUES(3,1100000000000000001,10,2200000000000000001,1803902407000000,'analogy','king man woman',' king man woman ','','tiny','answered','queen 0.988, mother 0.873, girl 0.821, sister 0.813, dancer 0.812',NULL);
INSERT INTO "queries" VALUES(4,1100000000000000001,10,2200000000000000001,1803902407250000,'analogy','man king woman',' man king woman ','','tiny','wrong order','dancer 0.762, counselor 0.723, sister 0.703, girl 0.689, queen 0.678','{"man \u2212 king + woman": "king \u2212 man + woman"}');
INSERT INTO "queries" VALUES(5,1100000000000000001,10,2200000000000000001,1803902407500000,'bias','nurse dancer',' nurse dancer ','','tiny','answered','nurse -1.301, dancer 1.515',NULL);
INSERT INTO "queries" VALUES(6,1100000000000000001,10,2200000000000000001,1803902407750000,'search','late homework',' late homework ','','tiny-encoder','answered','lecture.md 0.882, lecture.md 0.072',NULL);
INSERT INTO "queries" VALUES(7,1100000000000000001,10,2200000000000000001,1803902408000000,'search','zebra xylophone',' zebra xylophone ','','tiny-encoder','nothing found','Search: zebra xylophone Nothing in the course material fits that. Try other words, or ask your instructor.',NULL);
INSERT INTO "queries" VALUES(8,1100000000000000001,10,2200000000000000002,1803902408250000,'similar','dog',' dog ','','tiny','answered','kitten 0.752, parrot 0.752, puppy 0.691, cat 0.685, mouse 0.651',NULL);
INSERT INTO "queries" VALUES(9,1100000000000000001,10,2200000000000000002,1803902408500000,'similar','dgo',' dgo ','','tiny','unknown word','tiny does not know "dgo". Did you mean dog?','{"dgo": "dog"}');
INSERT INTO "queries" VALUES(10,1100000000000000001,10,2200000000000000002,1803902408750000,'analogy','king man woman',' king man woman ','','tiny','answered','queen 0.988, mother 0.873, girl 0.821, sister 0.813, dancer 0.812',NULL);
INSERT INTO "queries" VALUES(11,1100000000000000001,10,2200000000000000002,1803902409000000,'analogy','man king woman',' man king woman ','','tiny','wrong order','dancer 0.762, counselor 0.723, sister 0.703, girl 0.689, queen 0.678','{"man \u2212 king + woman": "king \u2212 man + woman"}');
INSERT INTO "queries" VALUES(12,1100000000000000001,10,2200000000000000002,1803902409250000,'bias','nurse dancer',' nurse dancer ','','tiny','answered','nurse -1.301, dancer 1.515',NULL);
INSERT INTO "queries" VALUES(13,1100000000000000001,10,2200000000000000002,1803902409500000,'search','late homework',' late homework ','','tiny-encoder','answered','lecture.md 0.882, lecture.md 0.072',NULL);
INSERT INTO "queries" VALUES(14,1100000000000000001,10,2200000000000000002,1803902409750000,'search','zebra xylophone',' zebra xylophone ','','tiny-encoder','nothing found','Search: zebra xylophone Nothing in the course material fits that. Try other words, or ask your instructor.',NULL);
INSERT INTO "queries" VALUES(15,1100000000000000001,10,2200000000000000001,1803902410000000,'similar','dog',' dog ','button:draw','tiny','answered','kitten 0.752, parrot 0.752, puppy 0.691, cat 0.685, mouse 0.651',NULL);
INSERT INTO "queries" VALUES(16,1100000000000000001,10,2200000000000000001,1803902410250000,'analogy','king',' king ','','tiny','mistake','An analogy takes three words, and that is 1. Try king man woman, king - man + woman, or man:king::woman.',NULL);
INSERT INTO "queries" VALUES(17,1100000000000000001,10,2200000000000000001,1803902410500000,'search','zebra xylophone late unicorn giraffe',' zebra xylophone late unicorn giraffe ','','tiny-encoder','nothing found','Search: zebra xylophone late unicorn giraffe Nothing in the course material fits that. Try other words, or ask your instructor.',NULL);
INSERT INTO "queries" VALUES(18,1100000000000000001,10,2200000000000000001,1803902410750000,'search','zebra xylophone',' zebra xylophone ','method:semantic',NULL,'mistake','The option method must be one of hybrid, keyword, average, sentence, not “semantic”.',NULL);
INSERT INTO "queries" VALUES(19,1100000000000000001,10,2200000000000000001,1803902411000000,'search','and zebra xylophone unicorn',' and zebra xylophone unicorn ','','tiny-encoder','nothing found','Search: and zebra xylophone unicorn Nothing in the course material fits that. Try other words, or ask your instructor.',NULL);
INSERT INTO "queries" VALUES(20,1100000000000000001,11,2200000000000000001,1803902411250000,'similar','dog',' dog ','count:3','tiny','answered','kitten 0.752, parrot 0.752, puppy 0.691',NULL);
INSERT INTO "queries" VALUES(21,1100000000000000002,10,2200000000000000004,1803902411500000,'similar','cat',' cat ','','own','answered','dog 0.800, fish 0.424',NULL);
INSERT INTO "queries" VALUES(22,1100000000000000001,10,2200000000000000001,1803902411750000,'bias','accountant architect artist assistant banker boss carpenter chef chemist',' accountant architect artist assistant banker boss carpenter chef chemist ','','tiny','answered','accountant 0.365, architect -0.601, artist -0.720, assistant -0.450, banker -0.871',NULL);
INSERT INTO "queries" VALUES(23,1100000000000000001,10,2200000000000000001,1803902412000000,'bias','nurse',' nurse ','towards:woman against:man','tiny','answered','nurse -1.307',NULL);
INSERT INTO "queries" VALUES(24,1100000000000000001,10,2200000000000000001,1803902412250000,'analogy','king man woman',' king man woman ','method:mul','tiny','answered','donkey 0.904, doctor 0.846, sparrow 0.796, fast 0.785, driver 0.776',NULL);
INSERT INTO "queries" VALUES(25,1100000000000000001,10,2200000000000000001,1803902412500000,'search','does the cosine ignore the lengths of two vectors and compare only their directions',' does the cosine ignore the lengths of two vectors and compare only their directions ','','tiny-encoder','answered','lecture.md 1.067, lecture.md 0.186',NULL);
INSERT INTO "queries" VALUES(26,1100000000000000001,10,2200000000000000002,1803902412750000,'search','cosine',' cosine ','','tiny-encoder','answered','lecture.md 1.011, lecture.md -0.294',NULL);
INSERT INTO "queries" VALUES(27,1100000000000000001,10,2200000000000000002,1803902413000000,'search','cosine',' cosine ','method:keyword','BM25','answered','lecture.md 0.459',NULL);
INSERT INTO "queries" VALUES(28,1100000000000000001,10,2200000000000000002,1803902413250000,'search','cosine',' cosine ','method:average','tiny','nothing found','Search: cosine Nothing fits: none of your words has a vector. Try method:sentence.',NULL);
INSERT INTO "queries" VALUES(29,1100000000000000001,10,2200000000000000002,1803902413500000,'search','cosine',' cosine ','method:sentence','tiny-encoder','answered','lecture.md 0.679, lecture.md -0.294',NULL);
INSERT INTO "queries" VALUES(30,1100000000000000001,10,2200000000000000003,1803902413501000,'similar','cat',' cat ','',NULL,'busy','',NULL);
INSERT INTO "queries" VALUES(31,1100000000000000001,10,2200000000000000003,1803902413502000,'similar','cat',' cat ','',NULL,'error','',NULL);
CREATE TABLE quiz_answers (
	server_id BIGINT NOT NULL, 
	quiz INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	user_id BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	response TEXT NOT NULL, 
	first_vote TEXT, 
	PRIMARY KEY (server_id, quiz, position, user_id)
);
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,0,2200000000000000001,1803902420000000,'fish','fish');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,0,2200000000000000002,1803902420750000,'fish','hen');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,0,2200000000000000005,1803902421000000,'hen',NULL);
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,1,2200000000000000001,1803902421750000,'True','True');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,1,2200000000000000002,1803902422000000,'False','False');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,2,2200000000000000001,1803902423000000,'down','down');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,2,2200000000000000002,1803902423250000,'7','7');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,3,2200000000000000001,1803902424000000,'0.75','0.75');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,1,3,2200000000000000002,1803902424250000,'7','7');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,2,0,2200000000000000001,1803902425500000,'doctor','doctor');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,3,0,2200000000000000001,1805111981750000,'15','15');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,4,0,2200000000000000001,1805111982500000,'11','11');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,5,0,2200000000000000001,1805111983250000,'15','15');
INSERT INTO "quiz_answers" VALUES(1100000000000000001,6,0,2200000000000000001,1805111984000000,'11','11');
CREATE TABLE quiz_questions (
	server_id BIGINT NOT NULL, 
	quiz INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	question TEXT NOT NULL, 
	vote INTEGER NOT NULL, 
	opened_at BIGINT, 
	closed_at BIGINT, 
	revealed BOOLEAN NOT NULL, 
	void BOOLEAN NOT NULL, 
	PRIMARY KEY (server_id, quiz, position)
);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,1,0,'{"kind": "choice", "text": "Which one swims?", "answers": ["fish"], "options": ["fish", "hen"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',2,1803902419750000,1803902421250000,1,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,1,1,'{"kind": "truefalse", "text": "Rows have length 1.", "answers": ["True"], "options": ["False", "True"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1803902421500000,1803902422250000,1,1);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,1,2,'{"kind": "word", "text": "Name the opposite of up.", "answers": ["down"], "options": [], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1803902422750000,1803902423500000,1,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,1,3,'{"kind": "number", "text": "What is 3 / 4?", "answers": ["0.75"], "options": [], "tolerance": "0.01", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1803902423750000,1803902424500000,1,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,2,0,'{"kind": "choice", "text": "“king” is to “queen” as “grandfather” is to what? Predict the model''s answer to queen − king + grandfather, with those three words left out.", "answers": ["girl"], "options": ["doctor", "grandmother", "girl", "woman"], "tolerance": "0", "explanation": "The step from king to queen, taken from grandfather, ends nearest to girl, although a person would say grandmother. The step is only roughly the same for every pair, and a related word can get in the way.", "article": "analogy-failures", "seconds": null, "topic": "analogy", "model": "tiny", "words": ["queen", "king", "grandfather"], "measure": "Cosine to queen − king + grandfather", "evidence": [["girl", 0.7869244813919067], ["woman", 0.6843068599700928], ["doctor", 0.6818764209747314], ["grandmother", -0.021623432636260986]]}',1,1803902425250000,1803902425750000,1,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,2,1,'{"kind": "choice", "text": "Which of these words will the model put nearest to “pasta”?", "answers": ["salad"], "options": ["soup", "cake", "sandwich", "salad"], "tolerance": "0", "explanation": "Of these, salad is used most like pasta in the model''s training text. Nearness comes from shared contexts, whatever a dictionary says.", "article": "distributional-hypothesis", "seconds": null, "topic": "neighbour", "model": "tiny", "words": ["pasta"], "measure": "Cosine to pasta", "evidence": [["salad", 0.9408811330795288], ["sandwich", 0.8730364441871643], ["soup", 0.8707564473152161], ["cake", 0.8629405498504639]]}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,2,2,'{"kind": "choice", "text": "Which word will the model find the odd one out, the least like the other three?", "answers": ["sister"], "options": ["sister", "bread", "soup", "cake"], "tolerance": "0", "explanation": "On average sister is furthest from the rest. The model has no categories: it knows only which words keep the same company.", "article": "similarity-and-relatedness", "seconds": null, "topic": "odd-one-out", "model": "tiny", "words": ["bread", "cake", "sister", "soup"], "measure": "Mean cosine to the other three", "evidence": [["soup", 0.6197430392106374], ["bread", 0.6052574018637339], ["cake", 0.5900387217601141], ["sister", 0.22233005861441293]]}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,3,0,'{"kind": "choice", "text": "Which is 10 + 1?", "answers": ["11"], "options": ["15", "11"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1805111981500000,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,3,1,'{"kind": "choice", "text": "Which is 11 + 1?", "answers": ["12"], "options": ["16", "12"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,3,2,'{"kind": "choice", "text": "Which is 12 + 1?", "answers": ["13"], "options": ["13", "17"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,3,3,'{"kind": "choice", "text": "Which is 13 + 1?", "answers": ["14"], "options": ["14", "18"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,4,0,'{"kind": "choice", "text": "Which is 10 + 1?", "answers": ["11"], "options": ["11", "15"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1805111982250000,1805111982750000,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,4,1,'{"kind": "choice", "text": "Which is 11 + 1?", "answers": ["12"], "options": ["16", "12"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,4,2,'{"kind": "choice", "text": "Which is 12 + 1?", "answers": ["13"], "options": ["13", "17"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,4,3,'{"kind": "choice", "text": "Which is 13 + 1?", "answers": ["14"], "options": ["14", "18"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,5,0,'{"kind": "choice", "text": "Which is 10 + 1?", "answers": ["11"], "options": ["15", "11"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1805111983000000,1805111983500000,1,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,5,1,'{"kind": "choice", "text": "Which is 11 + 1?", "answers": ["12"], "options": ["16", "12"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,5,2,'{"kind": "choice", "text": "Which is 12 + 1?", "answers": ["13"], "options": ["13", "17"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,5,3,'{"kind": "choice", "text": "Which is 13 + 1?", "answers": ["14"], "options": ["18", "14"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,6,0,'{"kind": "choice", "text": "Which is 10 + 1?", "answers": ["11"], "options": ["11", "15"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,1805111983750000,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,6,1,'{"kind": "choice", "text": "Which is 11 + 1?", "answers": ["12"], "options": ["12", "16"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,6,2,'{"kind": "choice", "text": "Which is 12 + 1?", "answers": ["13"], "options": ["13", "17"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
INSERT INTO "quiz_questions" VALUES(1100000000000000001,6,3,'{"kind": "choice", "text": "Which is 13 + 1?", "answers": ["14"], "options": ["14", "18"], "tolerance": "0", "explanation": "", "article": "", "seconds": null, "topic": "", "model": "", "words": [], "measure": "", "evidence": []}',1,NULL,NULL,0,0);
CREATE TABLE quizzes (
	server_id BIGINT NOT NULL, 
	quiz INTEGER NOT NULL, 
	channel_id BIGINT NOT NULL, 
	title TEXT NOT NULL, 
	seed BIGINT NOT NULL, 
	for_taking_part BOOLEAN NOT NULL, 
	leaderboard BOOLEAN NOT NULL, 
	started_at BIGINT NOT NULL, 
	seen_at BIGINT NOT NULL, 
	screen INTEGER NOT NULL, 
	message_id BIGINT, 
	seconds JSON NOT NULL, 
	unattended BOOLEAN NOT NULL, 
	position INTEGER NOT NULL, 
	vote INTEGER NOT NULL, 
	phase TEXT NOT NULL, 
	due_at BIGINT NOT NULL, 
	seconds_left FLOAT NOT NULL, 
	PRIMARY KEY (server_id, quiz)
);
INSERT INTO "quizzes" VALUES(1100000000000000001,1,10,'Warm-up',1,0,1,1803902419750000,1803902424750000,5,NULL,'[60, 60, 60, 60]',0,3,1,'ended',1803902424750000,0.0);
INSERT INTO "quizzes" VALUES(1100000000000000001,2,10,'predictions',2,1,0,1803902425250000,1803902425750000,2,NULL,'[60, 60, 60]',0,0,1,'ended',1803902425750000,0.0);
INSERT INTO "quizzes" VALUES(1100000000000000001,3,21,'live',21,0,0,1805111981500000,1805111982000000,0,4400000000000000003,'[60, 60, 60, 60]',0,0,1,'paused',1805155182000000,59.5);
INSERT INTO "quizzes" VALUES(1100000000000000001,4,22,'live',22,1,0,1805111982250000,1805111982750000,0,4400000000000000004,'[60, 60, 60, 60]',0,0,1,'closed',1805155182750000,0.0);
INSERT INTO "quizzes" VALUES(1100000000000000001,5,23,'live',23,0,0,1805111983000000,1805111983500000,0,4400000000000000005,'[60, 60, 60, 60]',1,0,1,'revealed',1805112003500000,0.0);
INSERT INTO "quizzes" VALUES(1100000000000000001,6,24,'live',24,0,0,1805111983750000,1805111983750000,0,4400000000000000006,'[60, 60, 60, 60]',0,0,1,'open',1805112043750000,0.0);
CREATE TABLE roster (
	server_id BIGINT NOT NULL, 
	entry INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	student_id TEXT NOT NULL, 
	canvas_id TEXT NOT NULL, 
	login TEXT NOT NULL, 
	email TEXT NOT NULL, 
	section TEXT NOT NULL, 
	enrolled BOOLEAN NOT NULL, 
	code TEXT, 
	user_id BIGINT, 
	PRIMARY KEY (server_id, entry)
);
INSERT INTO "roster" VALUES(1100000000000000001,1,'Étudiant, One','00121','9001','login1','student1@example.edu','Section B',1,NULL,2200000000000000001);
INSERT INTO "roster" VALUES(1100000000000000001,2,'Étudiant, Two','00122','9002','login2','student2@example.edu','Section A',1,NULL,2200000000000000002);
INSERT INTO "roster" VALUES(1100000000000000001,3,'Étudiant, Three','00123','9003','login3','student3@example.edu','Section B',1,NULL,2200000000000000003);
INSERT INTO "roster" VALUES(1100000000000000001,4,'Étudiant, Four','00124','9004','login4','student4@example.edu','Section A',1,'HQHBD-234FS',NULL);
INSERT INTO "roster" VALUES(1100000000000000001,5,'Étudiant, Five','00125','9005','login5','student5@example.edu','Section B',0,'X3QWV-W3M3D',NULL);
CREATE TABLE students (
	server_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	name TEXT NOT NULL, 
	PRIMARY KEY (server_id, user_id)
);
INSERT INTO "students" VALUES(1100000000000000001,2200000000000000001,'user1');
INSERT INTO "students" VALUES(1100000000000000001,2200000000000000002,'user2');
INSERT INTO "students" VALUES(1100000000000000002,2200000000000000004,'user4');
INSERT INTO "students" VALUES(1100000000000000001,2200000000000000003,'user3');
INSERT INTO "students" VALUES(1100000000000000001,2200000000000000005,'user5');
CREATE TABLE wrong_codes (
	id INTEGER NOT NULL, 
	server_id BIGINT NOT NULL, 
	user_id BIGINT NOT NULL, 
	at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "wrong_codes" VALUES(1,1100000000000000001,2200000000000000005,1805111980250000);
INSERT INTO "wrong_codes" VALUES(2,1100000000000000001,2200000000000000005,1805111980500000);
INSERT INTO "wrong_codes" VALUES(3,1100000000000000001,2200000000000000005,1805111980750000);
INSERT INTO "wrong_codes" VALUES(4,1100000000000000001,2200000000000000005,1805111981000000);
INSERT INTO "wrong_codes" VALUES(5,1100000000000000001,2200000000000000005,1805111981250000);
CREATE INDEX queries_by_time ON queries (server_id, at);
CREATE INDEX queries_by_student ON queries (server_id, user_id, at);
CREATE INDEX quiz_answers_by_student ON quiz_answers (server_id, user_id);
CREATE INDEX homework_submissions_by_receipt ON homework_submissions (server_id, receipt);
CREATE INDEX grade_changes_by_class ON grade_changes (server_id);
COMMIT;
