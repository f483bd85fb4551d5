# Servers that share their worlds. They need a storage class with ReadWriteMany, two secrets, and
# the image that ../../Dockerfile builds:
#     kubectl create secret generic cairn-key --from-file=key
#     kubectl create secret generic cairn-valkey --from-file=password
#     kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - servers.yaml
  - valkey.yaml
images:
  - name: cairn
    newName: cairn # where you pushed it
    newTag: 0.1.0
