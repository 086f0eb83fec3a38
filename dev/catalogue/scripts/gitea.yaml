sign_in: {start: /user/login, steps: [login, press Enter, "wait #dashboard-repo-list"]}
ground: [--sign-in, /user/login]

# Menus and forms work only once Gitea's script has run, which `wait .ui.dropdown[tabindex]` waits for.
scripts:
  - name: search-repositories
    intent: Search the repositories by name
    inputs: {word: $station}
    start: /explore/repos
    steps: ["fill input[name=q] with {word}", press Enter, "wait input[name=q][value=\"{word}\"]"]
    answer: .flex-list
    shows: $crew
    same: [station]

  - name: repositories
    intent: List the repositories of an organisation
    inputs: {owner: $crew}
    start: /{owner}
    answer: .flex-list
    shows: $station
    same: [crew]

  - name: issues
    intent: List the open issues of a repository
    inputs: {owner: $crew, repository: $station}
    start: /{owner}/{repository}/issues
    answer: "#issue-list"
    shows: $code
    same: [station]

  - name: search-issues
    intent: Search the issues of a repository for a word
    inputs: {owner: $crew, repository: $station, word: $instrument}
    start: /{owner}/{repository}/issues
    steps: ["fill input[name=q] with {word}", press Enter, "wait input[name=q][value=\"{word}\"]"]
    answer: "#issue-list"
    shows: $code
    same: [station, instrument]

  - name: issues-by-label
    intent: List the issues of a repository that have a label
    inputs: {owner: $crew, repository: $station, label: $fault}
    start: /{owner}/{repository}/issues
    steps:
      - wait .ui.dropdown[tabindex]
      - "click #issue-filters .label-filter"
      - "click #issue-filters .label-filter a.item with {label}"
      - "wait #issue-filters .label-filter:has(.octicon-check)"
    answer: "#issue-list"
    shows: $code
    same: [station, fault]

  - name: issues-by-milestone
    intent: List the issues in a milestone of a repository
    inputs: {owner: $crew, repository: $station, milestone: $instrument}
    start: /{owner}/{repository}/milestones
    steps: ["click .milestone-card h3 a with {milestone}"]
    answer: "#issue-list"
    shows: $code
    same: [station, instrument]

  - name: issue
    intent: Read the description of an issue
    inputs: {owner: $crew, repository: $station, number: $place}
    start: /{owner}/{repository}/issues/{number}
    answer: .comment-body .render-content
    shows: $serial
    same: [code]

  - name: labels
    intent: List the labels of a repository
    inputs: {owner: $crew, repository: $station}
    start: /{owner}/{repository}/labels
    answer: .issue-label-list
    shows: $serial
    same: [station]

  - name: milestones
    intent: List the milestones of a repository
    inputs: {owner: $crew, repository: $station}
    start: /{owner}/{repository}/milestones
    answer: .milestone-list
    shows: $serial
    same: [station]

  - name: releases
    intent: List the releases of a repository
    inputs: {owner: $crew, repository: $station}
    start: /{owner}/{repository}/releases
    answer: "#release-list"
    shows: $serial
    same: [station]

  - name: commits
    intent: List the commits on the main branch of a repository
    inputs: {owner: $crew, repository: $station}
    start: /{owner}/{repository}/commits/branch/main
    answer: "#commits-table"
    shows: $serial
    same: [station]

  - name: folder
    intent: List the files in a folder of a repository
    inputs: {owner: $crew, repository: $station, folder: $instrument}
    start: /{owner}/{repository}/src/branch/main/{folder}
    answer: "#repo-files-table"
    shows: $code
    same: [station, instrument]

  - name: file
    intent: Read a file of a repository
    inputs: {owner: $crew, repository: $station, path: $instrument/$code.txt}
    start: /{owner}/{repository}/src/branch/main/{path}
    answer: .file-view
    shows: $serial
    same: [code]

  - name: search-code
    intent: Search the code of a repository for a word
    inputs: {owner: $crew, repository: $station, word: $serial}
    start: /{owner}/{repository}/search
    steps: ["fill input[name=q] with {word}", press Enter, "wait input[name=q][value=\"{word}\"]"]
    answer: .repo-search-result
    shows: $code
    same: [serial]

  - name: wiki
    intent: Read a wiki page of a repository
    inputs: {owner: $crew, repository: $station, page: $instrument}
    start: /{owner}/{repository}/wiki/{page}
    answer: .wiki-content-main
    shows: $serial
    same: [station, instrument]

  - name: my-organisations
    intent: List the organisations that I belong to
    signs_in: true
    start: /user/settings/organization
    answer: .flex-list
    shows: $crew

  - name: my-issues
    intent: Search the issues of all my organisation's repositories for a word
    signs_in: true
    inputs: {owner: $crew, word: $fault}
    start: /org/{owner}/issues
    steps: ["fill input[name=q] with {word}", press Enter, "wait input[name=q][value=\"{word}\"]"]
    answer: "#issue-list"
    shows: $code
    same: [crew, fault]

  - name: members
    intent: List the members of an organisation
    signs_in: true
    inputs: {owner: $crew}
    start: /org/{owner}/members
    answer: .flex-list
    shows: $user

  - name: new-issue
    intent: Create an issue in a repository
    signs_in: true
    inputs: {owner: $crew, repository: $station, title: Mast & cable check $new, text: Ladder needed for $new2}
    start: /{owner}/{repository}/issues/new
    steps:
      - wait .ui.dropdown[tabindex]
      - "fill #issue_title with {title}"
      - fill textarea[name=content] with {text}
      - "click #new-issue button.primary with Create Issue"
    answer: "#issue-title-display h1"
    stored: /repos/$crew/$station/issues
    read_back: /api/v1/repos/$crew/$station/issues

  - name: comment
    intent: Add a comment to an issue
    signs_in: true
    inputs: {owner: $crew, repository: $station, number: $place, text: Spare part sent as $new}
    start: /{owner}/{repository}/issues/{number}
    steps:
      - wait .ui.dropdown[tabindex]
      - "fill #comment-form textarea[name=content] with {text}"
      - "click #comment-button"
    answer: ".timeline-item.comment:target .render-content"
    stored: /repos/$crew/$station/issues/$place/comments
    read_back: /$crew/$station/issues/$place

  - name: retitle-issue
    intent: Change the title of an issue
    signs_in: true
    inputs: {owner: $crew, repository: $station, number: $place, title: Recalled as $new}
    start: /{owner}/{repository}/issues/{number}
    steps:
      - wait .ui.dropdown[tabindex]
      - "click #issue-title-edit-show"
      - "fill #issue-title-editor input with {title}"
      - "click #issue-title-editor .primary.button"
    answer: "#issue-title-display h1 with {title}"
    stored: /repos/$crew/$station/issues/$place
    read_back: /$crew/$station/issues/$place

  - name: new-label
    intent: Create a label in a repository
    signs_in: true
    inputs: {owner: $crew, repository: $station, name: $new, colour: "#336699"}
    start: /{owner}/{repository}/labels
    steps:
      - wait .ui.dropdown[tabindex]
      - click .new-label.button
      - fill .modal input[name=title] with {name}
      - fill .modal input[name=color] with {colour}
      - click .modal .approve.button
    answer: .issue-label-list .item with {name}
    stored: /repos/$crew/$station/labels
    read_back: /$crew/$station/labels

  - name: new-milestone
    intent: Create a milestone in a repository
    signs_in: true
    inputs: {owner: $crew, repository: $station, title: Season $new}
    start: /{owner}/{repository}/milestones/new
    steps:
      - wait .ui.dropdown[tabindex]
      - fill input[name=title] with {title}
      - click form button.primary with Create Milestone
    answer: .milestone-card with {title}
    stored: /repos/$crew/$station/milestones
    read_back: /$crew/$station/milestones

  - name: describe-repository
    intent: Change the description of a repository
    signs_in: true
    inputs: {owner: $crew, repository: $station, description: Moved to $new}
    start: /{owner}/{repository}/settings
    steps:
      - wait .ui.dropdown[tabindex]
      - "fill #description with {description}"
      - click form button.primary with Update Settings
    answer: .flash-success
    stored: /repos/$crew/$station
    read_back: /$crew/$station

  - name: new-organisation
    intent: Create an organisation
    signs_in: true
    inputs: {name: $new}
    start: /org/create
    steps:
      - wait .ui.dropdown[tabindex]
      - "fill #org_name with {name}"
      - click form button.primary with Create Organization
    answer: .secondary-nav with {name}
    stored: /user/orgs
    stored_times: 2 # as its name and its username
    read_back: /user/settings/organization

  - name: set-location
    intent: Change the location in my profile
    signs_in: true
    inputs: {location: Hut $new}
    start: /user/settings
    steps:
      - wait .ui.dropdown[tabindex]
      - "fill #location with {location}"
      - click form button.primary with Update Profile
    answer: .flash-success
    stored: /user
    read_back: /{account}
