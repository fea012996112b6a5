package main

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"example.com/libraries/shop"
)

func init() { styles["gqlgen"] = withGqlgen }

// gqlgen's own mock stands for the generated code. The server and its recovery are the real ones.
func withGqlgen(work shop.Work) {
	schema := gqlparser.MustLoadSchema(&ast.Source{Input: "type Query { total: Int }"})
	server := handler.New(&graphql.ExecutableSchemaMock{
		SchemaFunc: func() *ast.Schema { return schema },
		ExecFunc: func(ctx context.Context) graphql.ResponseHandler {
			return graphql.OneShot(graphql.ErrorResponse(ctx, "%v", work()))
		},
	})
	server.AddTransport(transport.POST{})
	serve(server, order(`{"query": "{ total }"}`))
}
