sign_in: {start: /admin/login/, steps: [login, press Enter, "wait #user-tools"]}
ground: [--sign-in, /admin/login/]

scripts:
  - name: search-users
    intent: Search the users by name
    signs_in: true
    inputs: {word: $instrument}
    start: /admin/auth/user/
    steps: ["fill #searchbar with {word}", press Enter, "wait #changelist-search .quiet"]
    answer: "#result_list"
    shows: $code
    same: [instrument]

  - name: group-members
    intent: List the users in a group
    signs_in: true
    inputs: {group: $crew}
    start: /admin/auth/user/
    steps: ["click #changelist-filter a with {group}", "wait #changelist-filter .selected with {group}"]
    answer: "#result_list"
    shows: $code
    same: [crew]

  - name: staff
    intent: List the users who are staff
    signs_in: true
    start: /admin/auth/user/?is_staff__exact=1
    answer: "#result_list"
    shows: $user

  - name: groups
    intent: List the groups
    signs_in: true
    start: /admin/auth/group/
    answer: "#result_list"
    shows: $crew

  - name: search-sites
    intent: Search the sites by domain
    signs_in: true
    inputs: {word: $station}
    start: /admin/sites/site/
    steps: ["fill #searchbar with {word}", press Enter, "wait #changelist-search .quiet"]
    answer: "#result_list"
    shows: $crew
    same: [station]

  - name: search-pages
    intent: Search the flat pages by title
    signs_in: true
    inputs: {word: $fault}
    start: /admin/flatpages/flatpage/
    steps: ["fill #searchbar with {word}", press Enter, "wait #changelist-search .quiet"]
    answer: "#result_list"
    shows: $code
    same: [fault]

  - name: site-pages
    intent: List the flat pages of a site
    signs_in: true
    inputs: {site: $station.weather.test}
    start: /admin/flatpages/flatpage/
    steps: ["click #changelist-filter a with {site}", "wait #changelist-filter .selected with {site}"]
    answer: "#result_list"
    shows: $code
    same: [station]

  - name: page
    intent: Read the content of a flat page
    signs_in: true
    inputs: {id: $number}
    start: /admin/flatpages/flatpage/{id}/change/
    answer: "#id_content"
    shows: $serial
    same: [code]

  - name: search-redirects
    intent: Search the redirects by path
    signs_in: true
    inputs: {word: $fault}
    start: /admin/redirects/redirect/
    steps: ["fill #searchbar with {word}", press Enter, "wait #changelist-search .quiet"]
    answer: "#result_list"
    shows: $serial
    same: [fault]

  - name: site-redirects
    intent: List the redirects of a site
    signs_in: true
    inputs: {site: $station.weather.test}
    start: /admin/redirects/redirect/
    steps: ["click #changelist-filter a with {site}", "wait #changelist-filter .selected with {site}"]
    answer: "#result_list"
    shows: $serial
    same: [station]

  - name: add-group
    intent: Add a group
    signs_in: true
    inputs: {name: Relief $new}
    start: /admin/auth/group/add/
    steps: ["fill #id_name with {name}", "click input[name=_save]"]
    answer: .messagelist .success
    stored: select name from auth_group
    read_back: /admin/auth/group/

  - name: add-site
    intent: Add a site
    signs_in: true
    inputs: {domain: $new.weather.test, name: Outpost $new2}
    start: /admin/sites/site/add/
    steps: ["fill #id_domain with {domain}", "fill #id_name with {name}", "click input[name=_save]"]
    answer: .messagelist .success
    stored: select domain, name from django_site
    read_back: /admin/sites/site/

  - name: add-redirect
    intent: Add a redirect to a site
    signs_in: true
    inputs: {site: $station.weather.test, from: /old/$new, to: /new/$new2}
    start: /admin/redirects/redirect/add/
    steps:
      - "click #id_site label with {site}"
      - "fill #id_old_path with {from}"
      - "fill #id_new_path with {to}"
      - click input[name=_save]
    answer: .messagelist .success
    stored: select old_path, new_path from django_redirect r, django_site s where s.id = site_id and domain like '$station.%'
    read_back: /admin/redirects/redirect/?q=/old/

  - name: add-page
    intent: Add a flat page to a site
    signs_in: true
    inputs: {site: $station.weather.test, url: /notes/$new/, title: Notice $new2, content: The $instrument is $fault.}
    start: /admin/flatpages/flatpage/add/
    steps:
      - "fill #id_url with {url}"
      - "fill #id_title with {title}"
      - "fill #id_content with {content}"
      - "select #id_sites with {site}"
      - click input[name=_save]
    answer: .messagelist .success
    stored: select url, title from django_flatpage p, django_flatpage_sites ps, django_site s where p.id = flatpage_id and s.id = site_id and domain like '$station.%' and content = 'The $instrument is $fault.'
    read_back: /admin/flatpages/flatpage/?q=/notes/

  - name: retitle-page
    intent: Change the title of a flat page
    signs_in: true
    inputs: {id: $number, title: Closed as $new}
    start: /admin/flatpages/flatpage/{id}/change/
    steps: ["fill #id_title with {title}", "click input[name=_save]"]
    answer: .messagelist .success
    stored: select title from django_flatpage where url = '/jobs/$code/' and content like '%$serial%'
    read_back: /admin/flatpages/flatpage/?q=$code

  - name: move-redirect
    intent: Change where a redirect leads
    signs_in: true
    inputs: {id: $number, to: /moved/$new}
    start: /admin/redirects/redirect/{id}/change/
    steps: ["fill #id_new_path with {to}", "click input[name=_save]"]
    answer: .messagelist .success
    stored: select new_path from django_redirect r, django_site s where s.id = site_id and domain like '$station.%' and old_path = '/$fault/$code'
    read_back: /admin/redirects/redirect/?q=$code
