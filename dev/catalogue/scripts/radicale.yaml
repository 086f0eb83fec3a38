# The page forgets its login at each load, so every script goes on from the sign-in.
sign_in: {start: /.web/, steps: [login, press Enter, "wait #collectionsscene article"]}
ground: [--sign-in, /, --kind, basic]

scripts:
  - name: calendars
    intent: List my calendars and address books
    signs_in: true
    answer: "#collectionsscene"
    shows: $fault

  - name: new-calendar
    intent: Create a calendar
    signs_in: true
    inputs: {title: Inspections $new, description: Masts & fences $new2}
    steps:
      - "click #collectionsscene [data-name=new]"
      - "fill #createcollectionscene [data-name=displayname] with {title}"
      - "fill #createcollectionscene [data-name=description] with {description}"
      - "select #createcollectionscene select with CALENDAR"
      - "click #createcollectionscene [data-name=submit]"
    answer: "#collectionsscene article with {title}"
    stored: /$user/
    read_back: calendars
