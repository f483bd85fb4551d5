# A world and its relays. They need a secret, and the image that ../Dockerfile builds:
#     kubectl create secret generic cairn-tokens --from-file=control --from-file=view
#     kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - world.yaml
  - relay.yaml
images:
  - name: cairn
    newName: cairn # where you pushed it
    newTag: 0.1.0
