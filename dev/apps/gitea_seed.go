package apps

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// A giteaObject has the fields that seeding sends or reads, of any kind of object.
type giteaObject struct {
	ID          int         `json:"id,omitempty"`
	Name        string      `json:"name,omitempty"`
	Username    string      `json:"username,omitempty"`
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description,omitempty"`
	Body        string      `json:"body,omitempty"`
	Scopes      []string    `json:"scopes,omitempty"`
	Token       string      `json:"sha1,omitempty"`
	Color       string      `json:"color,omitempty"`
	Message     string      `json:"message,omitempty"`
	Files       []giteaFile `json:"files,omitempty"`
	Tag         string      `json:"tag_name,omitempty"`
	Page        string      `json:"content_base64,omitempty"`
}

type giteaFile struct {
	Operation string `json:"operation"`
	Path      string `json:"path"`
	Content   []byte `json:"content"`
}

type giteaIssue struct {
	Title     string `json:"title"`
	Body      string `json:"body"`
	Labels    []int  `json:"labels"`
	Milestone int    `json:"milestone,omitempty"`
}

// A giteaSeeder does nothing more after its first error, which it keeps.
type giteaSeeder struct {
	client *Client
	data   Data
	err    error
}

// create returns the new object's id.
func (s *giteaSeeder) create(ctx context.Context, path string, object giteaObject) int {
	var created struct{ ID int }
	if s.err == nil {
		created, s.err = PostJSON[struct{ ID int }](ctx, s.client, path, object)
	}
	return created.ID
}

func seedGitea(ctx context.Context, in *Installation) error {
	client := NewClient(in.URL + "/api/v1")
	defer client.Close()
	// Gitea hashes a password anew for each request, which would take most of the seeding's time.
	client.UseBasicAuth(in.Data)
	granted, err := PostJSON[giteaObject](ctx, client, "/users/"+in.Data.Username+"/tokens",
		giteaObject{Name: "seeding", Scopes: []string{"all"}})
	if err != nil {
		return err
	}
	client.Header.Set("Authorization", "token "+granted.Token)
	s := &giteaSeeder{client: client, data: in.Data}
	for i, station := range in.Data.Stations {
		if in.Furnished {
			s.addFurnishedRepository(ctx, in.Data.Crews[i], station)
		} else {
			s.addRepository(ctx, station)
		}
	}
	return s.err
}

func (s *giteaSeeder) addRepository(ctx context.Context, station string) {
	s.create(ctx, "/user/repos", giteaObject{Name: station})
	repository, labels := "/repos/"+s.data.Username+"/"+station, map[string]int{}
	for _, fault := range s.data.Faults {
		labels[fault] = s.create(ctx, repository+"/labels", giteaObject{Name: fault, Color: "#b8860b"})
	}
	s.addIssues(ctx, repository, station, labels, nil)
}

func (s *giteaSeeder) addIssues(ctx context.Context, repository, station string, labels, milestones map[string]int) {
	for _, r := range s.data.Like(Repair{Station: station}) {
		if s.err == nil {
			_, s.err = PostJSON[struct{}](ctx, s.client, repository+"/issues",
				giteaIssue{Title: r.Title, Body: r.Report, Labels: []int{labels[r.Fault]}, Milestone: milestones[r.Instrument]})
		}
	}
}

func (s *giteaSeeder) addFurnishedRepository(ctx context.Context, crew, station string) {
	serials := func(pattern Repair) string {
		pattern.Station = station
		var all []string
		for _, r := range s.data.Like(pattern) {
			all = append(all, r.Serial)
		}
		return "Units " + strings.Join(all, ", ")
	}
	s.create(ctx, "/orgs", giteaObject{Username: crew, Description: "The crew of " + station})
	s.addColleague(ctx, crew)
	s.create(ctx, "/orgs/"+crew+"/repos", giteaObject{Name: station, Description: "The repair log"})
	repository, labels, milestones := "/repos/"+crew+"/"+station, map[string]int{}, map[string]int{}
	for _, fault := range s.data.Faults {
		labels[fault] = s.create(ctx, repository+"/labels",
			giteaObject{Name: fault, Color: "#b8860b", Description: serials(Repair{Fault: fault})})
	}
	for _, instrument := range s.data.Instruments {
		milestones[instrument] = s.create(ctx, repository+"/milestones",
			giteaObject{Title: instrument, Description: serials(Repair{Instrument: instrument})})
	}
	s.addIssues(ctx, repository, station, labels, milestones)

	commit := giteaObject{Message: serials(Repair{})}
	for _, r := range s.data.Like(Repair{Station: station}) {
		commit.Files = append(commit.Files, giteaFile{"create", r.Instrument + "/" + r.Code + ".txt", []byte(r.Report + "\n")})
	}
	s.create(ctx, repository+"/contents", commit)
	s.create(ctx, repository+"/releases", giteaObject{Tag: "v1.0", Name: "First season", Body: serials(Repair{})})
	for _, instrument := range s.data.Instruments {
		page := base64.StdEncoding.EncodeToString([]byte(serials(Repair{Instrument: instrument})))
		s.create(ctx, repository+"/wiki/new", giteaObject{Title: instrument, Page: page})
	}
}

// addColleague puts the second account in a new organisation's only team, that of its owners.
func (s *giteaSeeder) addColleague(ctx context.Context, organisation string) {
	var text string
	var teams [1]struct{ ID int }
	if s.err == nil {
		text, s.err = s.client.Get(ctx, "/orgs/"+organisation+"/teams", nil)
	}
	if s.err == nil {
		s.err = json.Unmarshal([]byte(text), &teams)
	}
	if s.err == nil {
		_, s.err = s.client.Send(ctx, http.MethodPut, fmt.Sprintf("/teams/%d/members/%s", teams[0].ID, s.data.Colleague.Username), nil, "")
	}
}
