package fores_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
)

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExamplePlanPatch() {
	ctx := context.Background()
	pack := func(files ...formats.File) *fores.Reader {
		var out formats.Buffer
		return orExit(fores.NewReader(&out, orExit(fores.Write(ctx, &out, files, fores.DefaultOptions()))))
	}
	shipped := pack(formats.FromBytes("title.txt", []byte("Wasteland")), formats.FromBytes("sky.txt", []byte("grey")))
	today := pack(formats.FromBytes("name.txt", []byte("Wasteland")), formats.FromBytes("sky.txt", []byte("white")))

	plan := orExit(fores.PlanPatch(ctx, shipped, today, fores.DefaultPatchOptions()))
	fmt.Println(plan.CopySize(), "new bytes")
	var patch formats.Buffer
	if err := plan.Apply(ctx, &patch); err != nil {
		log.Fatal(err)
	}

	pair := orExit(shipped.WithPatch(&patch, patch.Size()))
	for resource := range pair.All() {
		fmt.Printf("%s: %s (in the patch: %v)\n", resource.Path, orExit(resource.ReadAll(nil)), resource.InPatch)
	}
	// Output:
	// 5 new bytes
	// name.txt: Wasteland (in the patch: false)
	// sky.txt: white (in the patch: true)
}
