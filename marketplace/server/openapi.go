package server

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/internal/openapi"
	"github.com/wayfare-market/wayfare/internal/problem"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wire"
)

type document = *openapi.Document

const overview = "Amounts are whole micro-USDC. A request that needs a payment or a wallet's signature " +
	"is first answered with 402 and its terms, " +
	"and is then sent again with one of the headers that the terms ask for. " +
	"A list that has more gives `next`, which is the `cursor` of the page after."

// paymentRequired describes the body of a 402: the fields of x402's PaymentRequired that a caller may rely on.
type paymentRequired struct {
	X402Version int    `json:"x402Version"`
	Error       string `json:"error"`
	Message     string `json:"message"`
	Accepts     []struct {
		Scheme  string `json:"scheme"`
		Network string `json:"network"`
		Asset   string `json:"asset"`
		Amount  string `json:"amount"`
		PayTo   string `json:"payTo"`
	} `json:"accepts"`
}

var schemesOf = map[credential][]string{
	signature: {"signature"}, oldSignature: {"signature"},
	byTransfer: {"transfer"}, byWallet: {"transfer", "signature"}, byAnyMeans: {"transfer", "signature", "key"},
}

func describeRoutes(publicURL string, routes []route) document {
	doc := openapi.New(openapi.Info{Title: "Wayfare market", Version: "1", Description: overview}, publicURL)
	doc.Components.SecuritySchemes = map[string]openapi.SecurityScheme{
		"transfer": {Type: "apiKey", In: "header", Name: wire.PaymentHeader,
			Description: "An x402 version 2 payment of the 402's terms."},
		"signature": {Type: "apiKey", In: "header", Name: wire.SignInHeader,
			Description: "A signature of the 402's challenge. A price comes from the wallet's balance."},
		"key": {Type: "http", Scheme: "bearer", Description: "An API key, which spends its wallet's balance."},
	}
	for _, r := range routes {
		doc.Add(r.pattern, r.describe(doc))
	}
	return doc
}

func (r route) describe(doc document) *openapi.Operation {
	op := &openapi.Operation{ID: r.id, Description: r.summary, Responses: map[string]*openapi.Message{
		"200": openapi.JSON("The answer.", named(doc, r.output)),
		"default": openapi.Typed(problem.MediaType, "A refusal. Its code is for programs.",
			named(doc, reflect.TypeFor[problem.Problem]())),
	}}
	for _, scheme := range schemesOf[r.credential] {
		op.Security = append(op.Security, openapi.Requirement{scheme: {}})
		op.Responses["402"] = openapi.JSON("The terms of a payment or a signature, also in the header "+wire.TermsHeader+".",
			named(doc, reflect.TypeFor[paymentRequired]()))
	}
	for field := range r.input.Fields() {
		path, query := field.Tag.Get("param"), field.Tag.Get("query")
		if path+query == "" {
			body := named(doc, field.Type)
			body.UnevaluatedProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
			op.RequestBody = openapi.JSON(fmt.Sprintf("At most %d KiB, and no other field.", r.maxBodyBytes>>10), body)
			op.RequestBody.Required = true
			continue
		}
		parameter := openapi.Parameter{Name: cmp.Or(path, query), In: "query", Schema: schemaOf(field.Type)}
		if path != "" {
			parameter.In, parameter.Required = "path", true
		}
		if types := parameter.Schema.Types; len(types) > 0 {
			// A parameter in a URL cannot be null.
			parameter.Schema.Type, parameter.Schema.Types = types[len(types)-1], nil
		}
		op.Parameters = append(op.Parameters, parameter)
	}
	if r.credential == byAnyMeans {
		op.Parameters = append(op.Parameters,
			openapi.Parameter{Name: api.IdempotencyHeader, In: "header", Schema: &jsonschema.Schema{Type: "string"}})
	}
	return op
}

// named puts the schema of t among the components, and refers to it.
func named(doc document, t reflect.Type) *jsonschema.Schema {
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	doc.Components.Schemas[name] = schemaOf(t)
	return &jsonschema.Schema{Ref: "#/components/schemas/" + name}
}

func schemaOf(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[usdc.Amount]():     {Type: "integer", Format: "int64", Description: "micro-USDC"},
		reflect.TypeFor[decimal.Decimal](): {Type: "string", Format: "decimal"},
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	}})
	if err != nil {
		panic(fmt.Sprintf("%s has no JSON schema: %v", t, err))
	}
	loosen(schema)
	return schema
}

// loosen allows unknown fields in objects, so that a later release can add to an answer. It also allows null for a map,
// which is how Go encodes a nil one.
func loosen(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if schema.Properties != nil {
		schema.AdditionalProperties = nil
	} else if schema.Type == "object" {
		schema.Type, schema.Types = "", []string{"null", "object"}
	}
	for _, property := range schema.Properties {
		loosen(property)
	}
	loosen(schema.Items)
}
