CREATE TABLE "tallies" (
	"name" text PRIMARY KEY NOT NULL,
	"count" bigint NOT NULL
);
