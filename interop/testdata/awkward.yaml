# Every kind of input, default, body and route that an export has to describe.
format: wayfare/v1
id: shop
name: find-stock
description: Find stock
site: shop.example
inputs:
  - {name: word, type: string, required: true, description: "a | b\n---\n*/ `c`"}
  - {name: shelf-no, type: integer, default: "+007"}
  - {name: all, type: boolean, default: "1"}
  - {name: exact, type: boolean, default: T}
  - {name: weight, type: number, default: .5}
  - {name: depth, type: number, default: NaN}
  - {name: size, type: string, default: "10"}
  - {name: note, type: string, default: none}
visit:
  - {method: GET, origin: https://shop.example, path: /}
steps:
  - method: GET
    origin: https://shop.example
    path: /
    bind: [{name: token, from: {in: json, path: /a~1b/token}}]
    errors: [{status: 404, fields: [{path: /error, type: string}]}]
  - {method: PROPFIND, origin: https://shop.example, path: '/dav/${input.word}'}
  - {method: GET, origin: https://shop.example, path: '/item/${input.word}/${input.word}.json'}
  - {method: DELETE, origin: https://shop.example, path: '/item/${input.size}/${bind.token}.json'}
  - {method: GET, origin: https://shop.example, path: '/raw/{braces}'}
  - method: POST
    origin: https://shop.example
    path: /shelf/${input.shelf-no}
    query: [{name: all, value: '${input.all}'}, {name: all, value: x}, {name: w, value: '${input.weight}'}, {name: d, value: '${input.depth}'}]
    headers: [{name: X-Exact, value: '${input.exact}'}]
    body: {kind: form, fields: [{name: $ref, value: '${bind.token}'}]}
  - method: POST
    origin: https://api.shop.example
    path: /search
    body: {kind: json, text: '{"q":"${input.word}","n":${input.size|bare},"note":${input.note|nullable},"x":[1,null],"y":null}'}
outcome:
  as: data
  from: {in: json, rows: /items/*}
  fields: [{path: /*/name, type: string}, {path: /*/$ref, type: string}, {path: /*/tags/*, type: number}]
