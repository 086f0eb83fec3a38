format: wayfare/v1
id: library-example-1a3a32c506579997
name: search-the-library
description: Search the library
site: library.example
inputs:
  - name: word
    type: string
    required: true
  - name: page
    type: integer
    default: "1"
    description: Where the page starts.
auth:
  kinds:
    - api_key
steps:
  - description: Read books, given page, word, returning title, year
    method: GET
    origin: https://library.example
    path: /api/books
    query:
      - name: q
        value: ${input.word}
      - name: page
        value: ${input.page}
    headers:
      - name: X-Api-Key
        value: ${vault.x_api_key}
outcome:
  as: data
  from:
    in: json
    rows: /books/*
  fields:
    - path: /*/title
      type: string
    - path: /*/year
      type: number
paging:
  by: page
  input: page
  first: 1
graph:
  - kind: pagination
    from: GET https://library.example/api/books
    to: GET https://library.example/api/books
