-- +goose Up

-- Probes whose answers showed that they changed something, each by a digest of its requests and values. None is sent again.
CREATE TABLE writing_probes (
    digest  text PRIMARY KEY,
    seen_at timestamptz NOT NULL DEFAULT now()
);

-- A POST used to count as a read by its name. Its next check asks whether the site's page shows it to be a search.
UPDATE skills SET due_at = listed_at WHERE due_at IS NOT NULL AND id IN (
    SELECT skill FROM skill_routes JOIN routes ON routes.id = route WHERE key LIKE 'POST %');
